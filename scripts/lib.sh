# Shared by the scripts beside it. Source it from the repository's root.

build_packages=(
  g++ cmake ninja-build pkg-config ccache mold git patch
  libboost-dev libboost-test-dev libcaf-dev libcctz-dev libcjose-dev libcli11-dev libcurl4-openssl-dev
  libjemalloc-dev libprotobuf-dev libpugixml-dev librdkafka-dev libre2-dev librocksdb-dev libssl-dev
  libyaml-dev nlohmann-json3-dev protobuf-compiler python3 python3-pytest tzdata
)
# shellcheck disable=SC2034 # The scripts that source this use it.
test_packages=(
  bubblewrap chromium curl dpkg-dev file fish git-lfs hyperfine iproute2 jq kcat man-db openssl procps
  python3-botocore python3-coverage python3-jsonschema python3-venv python3-yaml tmux util-linux zsh
)

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() name as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. Stet needs the likes of: $*" >&2
    return
  fi
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Install these as root, then try again: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the named targets in build/release.
build() {
  local jobs
  install_packages "${build_packages[@]}"
  command -v npm >/dev/null || install_packages nodejs npm
  [[ -e build/release/build.ninja ]] || cmake --preset release >&2
  # Each compiler can take a gigabyte.
  jobs=$(awk -v cores="$(nproc)" '/MemTotal/ { n = int($2 / 1200000); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)
  cmake --build --preset release --parallel "$jobs" --target "$@" >&2
}

# Makes `python3` 3.11 or later with pytest: the user's own if it is, and otherwise Debian's.
use_python_with_pytest() {
  python3 -P -c 'import pytest' 2>/dev/null || PATH=/usr/bin:$PATH
}

# free_ports HOST COUNT: ports that nothing uses, a line each. They lie below the range from which
# outgoing connections take theirs, so one stays free while its server is down.
free_ports() {
  python3 - "$@" <<'PYTHON'
import random, socket, sys
held = []
for port in random.sample(range(20000, 32000), 500):
    if len(held) < int(sys.argv[2]):
        try:
            held.append(socket.create_server((sys.argv[1], port)))
            print(port)
        except OSError:
            pass
PYTHON
}
