# Shared by the benchmarks beside it. Source it from the repository's root.
source scripts/lib.sh

# begin_bench NAME: sets $stet, to STET_BIN or a new build, and moves into $scratch, a new folder with
# a home for it. The server and the folder go at exit.
begin_bench() {
  install_packages jq
  [[ -n ${STET_BIN:-} ]] || build stet
  stet=$(realpath -e "${STET_BIN:-build/release/stet}")
  mkdir -p build
  scratch=$PWD/$(mktemp -d "build/$1.XXXXXX")
  export STET_HOME=$scratch/home
  export GIT_{AUTHOR,COMMITTER}_NAME=bench GIT_{AUTHOR,COMMITTER}_EMAIL=bench@localhost
  unset STET_SERVER
  trap '"$stet" stop >/dev/null; rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}

# quietly COMMAND...: if it fails, shows the end of its output and exits. `set -e` does not hold in it.
quietly() {
  "$@" >"$scratch/output" 2>&1 && return
  tail -n 20 "$scratch/output" >&2
  echo "This failed: $*" >&2
  exit 1
}

ms_of() {
  local begin
  begin=$(date +%s%3N)
  quietly "$@"
  echo $(($(date +%s%3N) - begin))
}

# median_of COUNT COMMAND...: the median of its times, in ms. COUNT is odd.
median_of() { for _ in $(seq "$1"); do ms_of "${@:2}"; done | sort -n | sed -n "$(($1 / 2 + 1))p"; }

# row WORK MS BASELINE_MS
row() {
  jq -nc --arg work "$1" --argjson ms "$2" --argjson baseline "$3" \
    '{work: $work, ms: $ms, baseline_ms: $baseline, ratio: ($ms / $baseline * 100 | round / 100)}'
}

# commit_all FOLDER: makes it a repository, with one commit of what is in it.
commit_all() {
  git -C "$1" init -q
  git -C "$1" config gc.auto 0
  git -C "$1" add -A
  git -C "$1" commit -qm files
  sync
}
