# Runs a command in a working copy of the user's code, and saves what it changed among the outputs.
#
#   bash THIS 'COMMAND'      bash THIS PROGRAM ARGUMENT...      bash THIS - <SCRIPT
#
# Only the outputs folder outlives a call. So each changed file is kept there at its relative path,
# and an archive beside them holds a manifest and the original of each. A manifest's line is
# OLD_MODE OLD_HASH NEW_MODE NEW_HASH PATH, with dashes for a file that does not exist.
#
# It avoids GNU's own options and bash 4, since one runtime uses the host's programs. Only a
# repository needs Git.
# ork defines name, kind, source, prefix and executables above this text.
# shellcheck shell=bash disable=SC2094,SC2154,SC2317

fail() {
  echo "ork: $*" >&2
  exit 125
}

here=$(cd "$(dirname "$0")" && pwd) || exit 125
# One runtime has all of its paths below a private folder.
root=${here%/mnt/session/uploads/*}
overlay=$root/mnt/session/outputs/$prefix
saved=$root/mnt/session/outputs/.ork-work/$name.tar.gz
deletions=$root/mnt/session/outputs/.ork-work/$name.deleted
earlier=$here/$name.earlier.tar.gz
scratch=$(mktemp -d "${TMPDIR:-/tmp}/ork.XXXXXX") || fail "cannot create a temporary folder"
trap 'chmod -R u+w "$scratch" 2>/dev/null; rm -rf "$scratch"' EXIT
base=$scratch/base
if command -v sha256sum >/dev/null; then hasher=(sha256sum); else hasher=(shasum -a 256); fi
# On Debian awk is a link through /etc/alternatives, which the runtime with a private folder hides.
awk_program=$(command -v awk || command -v gawk || command -v mawk) || fail "this sandbox has no awk"
awk() { "$awk_program" "$@"; }

# Usage: copy FROM TO. An existing file keeps its mode.
copy() {
  if [ ! -f "$2" ]; then rm -rf "$2" && mkdir -p "${2%/*}"; fi
  cat "$1" >"$2"
}

# Usage: entries FOLDER FIND_TEST...
entries() {
  (cd "$1" && shift && find . \( -name .git -o -path ./.ork-work -o -name '*[[:cntrl:]\\]*' \) \
    -prune -o "$@" -print) | sed -n 's|^\./||p'
}

# Usage: describe FOLDER <PATHS. Prints MODE HASH PATH for each.
describe() {
  entries "$1" -type f -perm -100 >"$scratch/executable"
  sed 's|^|./|' | tr '\n' '\0' | (cd "$1" && xargs -0 "${hasher[@]}" /dev/null) |
    awk 'FILENAME == ARGV[1] { executable[$0]; next }
      $2 != "/dev/null" { path = substr($0, 69); print (path in executable ? 755 : 644), substr($0, 1, 16), path }
    ' "$scratch/executable" -
}

# Usage: lay_over FOLDER MANIFEST FILES. Makes the changes of a manifest and a folder of files.
lay_over() {
  local old_mode mode path
  while IFS= read -r line; do
    read -r old_mode _ mode _ <<<"$line"
    path=${line#* * * * }
    if [ "$mode" = - ] && [ "$old_mode" != - ] && [ -f "$1/$path" ]; then
      rm -f "$1/$path"
      (cd "$1" && rmdir -p "./$(dirname "./$path")" 2>/dev/null)
    fi
  done <"$2"
  entries "$3" -type d | while IFS= read -r path; do mkdir -p "$1/$path" || exit; done || return
  entries "$3" -type f | while IFS= read -r path; do copy "$3/$path" "$1/$path" || exit; done || return
  while IFS= read -r line; do
    read -r _ _ mode _ <<<"$line"
    path=${line#* * * * }
    case $mode in 644 | 755) [ ! -f "$1/$path" ] || chmod "$mode" "$1/$path" ;; esac
  done <"$2"
}

# The engine's copy of a repository has no modes or links, and none of the earlier turns' changes.
prepare_repository() {
  local mode path
  git -C "$work" ls-files -sz | while IFS= read -r -d '' line; do
    mode=${line%% *} path=${line#*$'\t'}
    if [ "$mode" = 100755 ] && [ -f "$work/$path" ]; then chmod +x "$work/$path"; fi
    if [ "$mode" = 120000 ]; then git -C "$work" checkout-index -q -- "$path"; fi
  done
  if [ -f "$earlier" ]; then
    # A file that was edited before this first call keeps that edit too.
    cp -R "$scratch/earlier/files" "$scratch/merged" || return
    entries "$scratch/merged" -type f | while IFS= read -r path; do
      if [ -f "$work/$path" ] && ! cmp -s "$base/$path" "$work/$path"; then
        git merge-file -q --theirs "$scratch/merged/$path" "$base/$path" "$work/$path" 2>/dev/null ||
          copy "$work/$path" "$scratch/merged/$path"
      fi
    done
    lay_over "$work" "$scratch/earlier/manifest" "$scratch/merged" || return
  fi
  : >"$work/.git/ork-prepared"
}

unpack_base() {
  mkdir -p "$base" "$scratch/earlier/files" || return
  if [ -f "$earlier" ]; then tar -xzf "$earlier" -C "$scratch/earlier" || return; fi
  case $kind in
  archive) tar -xzf "$root$source" -C "$base" || return ;;
  files)
    cp -R "$root$source/." "$base" && chmod -R u+w "$base" || return
    for path in "${executables[@]}"; do [ ! -f "$base/$path" ] || chmod +x "$base/$path"; done
    ;;
  repository)
    # The reflog's oldest entry is the clone, whatever has been committed or checked out since.
    commit=$(git -C "$work" rev-list -g HEAD | tail -n 1)
    GIT_INDEX_FILE=$scratch/index git -C "$work" read-tree "${commit:-HEAD}" &&
      GIT_INDEX_FILE=$scratch/index git -C "$work" checkout-index -a --prefix="$base/" || return
    [ -f "$work/.git/ork-prepared" ] || prepare_repository || return
    ;;
  esac
  [ ! -f "$earlier" ] || lay_over "$base" "$scratch/earlier/manifest" "$scratch/earlier/files"
}

# Acts on the list of deletions that was written with a file tool, and empties it.
take_deletions() {
  [ -s "$deletions" ] || return 0
  tr -d '\r' <"$deletions" | while IFS= read -r path || [ -n "$path" ]; do
    path=${path#"$source"/}
    case /$path/ in // | //* | /./ | */../*) continue ;; esac
    [ "$overlay$path" -nt "$deletions" ] || rm -rf "${work:?}/$path" "${overlay:?}$path"
  done
  : >"$deletions"
}

# Filters paths on stdin by the .gitignore files. A file that was sent or saved is never ignored.
unignored() {
  entries "$work" -type f -name .gitignore | awk '{ print length($0), $0 }' | sort -n |
    cut -d ' ' -f 2- >"$scratch/gitignores"
  cut -d ' ' -f 3- "$scratch/base.list" "$scratch/overlay.list" >"$scratch/known"
  WORK=$work IGNORED=$scratch/ignored awk '
    function literal(c) { return c ~ /[]^\\]/ ? "\\" c : c ~ /[[.$+*?(){}|]/ ? "[" c "]" : c }
    function add_rule(folder, glob,    regex, i, c) {
      sub(/^\357\273\277/, "", glob); sub(/\r$/, "", glob)
      if (glob !~ /\\ $/) sub(/ +$/, "", glob)
      if (glob == "" || glob ~ /^#/) return
      rules++
      negated[rules] = sub(/^!/, "", glob)
      folders_only[rules] = sub(/\/$/, "", glob)
      regex = glob ~ /\// ? "^" : "(^|/)"
      sub(/^\//, "", glob)
      for (i = 1; i <= length(glob); i++) {
        c = substr(glob, i, 1)
        if (substr("/" glob, i, 4) == "/**/") { regex = regex "(.*/)?"; i += 2 }
        else if (substr("/" glob, i) == "/**") { regex = regex ".*"; i++ }
        else if (c == "*") regex = regex "[^/]*"
        else if (c == "?") regex = regex "[^/]"
        else if (c == "[" && match(substr(glob, i), /^\[[!^]?[^]\\[]+\]/)) {
          c = substr(glob, i, RLENGTH); sub(/^\[!/, "[^", c); regex = regex c; i += RLENGTH - 1
        } else regex = regex literal(c == "\\" ? substr(glob, ++i, 1) : c)
      }
      scope[rules] = folder; pattern[rules] = regex "$"
    }
    function ignored(path, is_folder,    parent, i) {
      if (is_folder && (path in verdict)) return verdict[path]
      parent = path
      if (sub(/\/[^\/]*$/, "", parent) && ignored(parent, 1)) return is_folder ? verdict[path] = 1 : 1
      for (i = rules; i > 0; i--) {
        if ((folders_only[i] && !is_folder) || substr(path, 1, length(scope[i])) != scope[i]) continue
        if (substr(path, length(scope[i]) + 1) ~ pattern[i]) break
      }
      i = i > 0 && !negated[i]
      if (i) print path (is_folder ? "/" : "") > ENVIRON["IGNORED"]
      return is_folder ? verdict[path] = i : i
    }
    BEGIN {
      count = split("node_modules/ __pycache__/ .venv/ .*_cache/", caches, " ")
      for (n = 1; n <= count; n++) add_rule("", caches[n])
    }
    FILENAME == ARGV[1] {
      while ((getline line < (ENVIRON["WORK"] "/" $0)) > 0) add_rule(substr($0, 1, length($0) - 10), line)
      close(ENVIRON["WORK"] "/" $0)
      next
    }
    FILENAME == ARGV[2] { known[$0]; next }
    { path = $0; is_folder = sub(/\/$/, "", path) }
    (path in known) || !ignored(path, is_folder)
  ' "$scratch/gitignores" "$scratch/known" -
}

# Usage: warn REASON <PATHS
warn() {
  awk -v reason="$1" 'NR <= 5 { names = names " " $0 }
    END { if (NR) print "ork: not saved, " reason ":" names (NR > 5 ? " and more" : "") }' >&2
}

save() {
  local hash path
  { entries "$work" -type f && entries "$work" -type d -empty | sed 's|$|/|'; } |
    unignored >"$scratch/kept" || return
  sed '/\/$/d' "$scratch/kept" | describe "$work" >"$scratch/work.list" || return
  # A path that has been among the outputs stays in the manifest, since its record stays too.
  awk '{ path = $0; sub(/^[^ ]* [^ ]* /, "", path) }
    FILENAME == ARGV[1] { old[path] = $1 " " $2; all[path] }
    FILENAME == ARGV[2] { new[path] = $1 " " $2; all[path] }
    FILENAME == ARGV[3] { listed[path]; all[path] }
    FILENAME == ARGV[4] { sub(/^[^ ]* [^ ]* /, "", path); listed[path]; all[path] }
    END {
      for (path in all) {
        before = path in old ? old[path] : "- -"; after = path in new ? new[path] : "- -"
        if (before != after || path in listed) print before, after, path
      }
    }' "$scratch/base.list" "$scratch/work.list" "$scratch/overlay.list" "$scratch/manifest" |
    sort -k 5 >"$scratch/saving/manifest" || return

  sed -n 's/^[^ ]* [^ ]* - - //p' "$scratch/saving/manifest" | while IFS= read -r path; do
    [ ! -f "$overlay$path" ] || rm -f "$overlay$path" || exit
  done || return
  sort -r "$scratch/overlay.folders" | while IFS= read -r path; do
    [ -d "$work/$path" ] || rmdir "$overlay$path" 2>/dev/null
  done
  awk 'FILENAME == ARGV[1] { sub(/^[^ ]* /, ""); present[$0]; next }
    $3 != "-" { sub(/^[^ ]* [^ ]* [^ ]* /, ""); if (!($0 in present)) print substr($0, 18) }
  ' "$scratch/overlay.list" "$scratch/saving/manifest" | while IFS= read -r path; do
    copy "$work/$path" "$overlay$path" || exit
  done || return
  sed -n '/\/$/p' "$scratch/kept" | while IFS= read -r path; do mkdir -p "$overlay$path"; done

  if ! cmp -s "$scratch/manifest" "$scratch/saving/manifest"; then
    sed -n 's/^[0-9]* [^ ]* [^ ]* [^ ]* /.\//p' "$scratch/saving/manifest" >"$scratch/originals"
    if [ -s "$scratch/originals" ]; then
      tar -cf - -C "$base" -T "$scratch/originals" | tar -xf - -C "$scratch/saving/base" || return
    fi
    COPYFILE_DISABLE=1 tar -czf "$scratch/saving.tar.gz" -C "$scratch/saving" manifest base &&
      copy "$scratch/saving.tar.gz" "$saved" || return
  fi

  [ ! -f "$scratch/ignored" ] || [ "$kind" = repository ] || warn "as ignored" <"$scratch/ignored"
  entries "$work" -type l | unignored | while IFS= read -r path; do
    [ "$(readlink "$base/$path")" = "$(readlink "$work/$path")" ] || echo "$path"
  done | warn "as a link"
  (cd "$work" && find . -name '*[[:cntrl:]\\]*' -prune -print) | warn "for its name"
  # ork reads this line, to learn which archive it has to wait for.
  hash=-
  [ ! -f "$saved" ] || hash=$("${hasher[@]}" <"$saved" | cut -c 1-16)
  awk -v hash="$hash" -v name="$name" '$1 != $3 || $2 "" != $4 "" { count++ }
    END { print "ork: saved " name " (" hash "), changed files: " count + 0 }
  ' "$scratch/saving/manifest" >&2
}

prepare() {
  mkdir -p "$overlay" "$scratch/saving/base" && : >"$scratch/manifest" || return
  [ ! -f "$saved" ] || tar -xzOf "$saved" manifest >"$scratch/manifest" || return
  unpack_base && entries "$base" -type f | describe "$base" >"$scratch/base.list" || return
  if [ "$kind" != repository ]; then
    mkdir -p "${work%/*}" && cp -Rp "$base" "$work" && take_deletions &&
      lay_over "$work" "$scratch/manifest" "$overlay" || return
  fi
  entries "$overlay" -type d >"$scratch/overlay.folders" &&
    entries "$overlay" -type f | describe "$overlay" >"$scratch/overlay.list"
}

# Usage: step FUNCTION. The agent's command gets none of these settings.
step() (
  set -o pipefail
  export LC_ALL=C GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'
  "$1" </dev/null
)

work=$scratch/work/$name
if [ "$kind" = repository ]; then
  work=$root$source
  command -v git >/dev/null || fail "this sandbox has no git, so no change can be saved. Tell the user."
fi
step prepare || fail "cannot prepare the working copy, so the command did not run"
(
  cd "$work" || exit
  export ORIGINAL=$base
  # Where the home is the private folder, no program could write its cache there.
  if [ -n "$root" ]; then export HOME=${TMPDIR:-/tmp}; fi
  if [ "$*" = - ]; then
    bash -c "$(cat)"
  elif [ $# -gt 1 ]; then
    "$@"
  else
    bash -c "${1-}"
  fi
)
status=$?
step save || fail "the command ran, but its changes could not be saved"
exit $status
