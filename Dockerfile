# Packs the Linux archives that `deno task release` made, so the image holds the released bytes.
FROM scratch AS archive
ARG TARGETARCH
ADD release/ork_*_linux_${TARGETARCH}.tar.gz /

# Deno's runtime needs glibc.
FROM debian:13-slim

RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && groupadd --gid 1000 orca \
  && useradd --uid 1000 --gid 1000 --create-home --shell /bin/sh orca \
  && install --directory --owner 1000 --group 1000 /workspace

COPY --from=archive /ork_*/ork /usr/local/bin/ork
COPY --from=archive /ork_*/LICENSE /ork_*/NOTICE /usr/share/doc/ork/
COPY --from=archive /ork_*/THIRD_PARTY_LICENSES /usr/share/doc/ork/THIRD_PARTY_LICENSES/

ARG ORCA_CLI_VERSION=dev
ARG ORCA_CLI_REVISION=unknown
ARG ORCA_CLI_SOURCE=""
LABEL org.opencontainers.image.title="ork" \
  org.opencontainers.image.description="Command-line client for Orca Agent Engine" \
  org.opencontainers.image.licenses="Apache-2.0" \
  org.opencontainers.image.url="${ORCA_CLI_SOURCE}" \
  org.opencontainers.image.source="${ORCA_CLI_SOURCE}" \
  org.opencontainers.image.version="${ORCA_CLI_VERSION}" \
  org.opencontainers.image.revision="${ORCA_CLI_REVISION}"

# By number, so that Kubernetes can enforce runAsNonRoot.
USER 1000:1000
ENV HOME=/home/orca
WORKDIR /workspace

# ork handles SIGTERM itself, so it needs no init in front of it.
ENTRYPOINT ["/usr/local/bin/ork"]
