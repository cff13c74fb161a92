#!/bin/sh
# Run in the container. Checks what a toolset pod relies on.
set -eux

test "$(id -u):$(id -g)" = 1000:1000
test "$HOME" = /home/orca
test -w "$HOME"
test "$PWD" = /workspace
test -w /workspace
test "$(command -v ork)" = /usr/local/bin/ork
test -s /etc/ssl/certs/ca-certificates.crt
test -s /usr/share/doc/ork/LICENSE
test -s /usr/share/doc/ork/NOTICE
ls /usr/share/doc/ork/THIRD_PARTY_LICENSES/deno@*/LICENSE
command -v sleep
