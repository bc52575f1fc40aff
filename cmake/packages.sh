# shellcheck shell=bash
# The Debian 12 packages that the build needs, and the means to install them.

# shellcheck disable=SC2034  # The scripts that read this file use it.
build_packages=(
  g++ cmake ninja-build ccache pkg-config dpkg-dev file
  doctest-dev libasmjit-dev libboost-dev libcli11-dev libcurl4-openssl-dev libedit-dev libeigen3-dev libfmt-dev
  libgrpc++-dev libprotobuf-dev libspdlog-dev libsqlite3-dev libssl-dev libsuitesparse-dev libz3-4 libzstd-dev
  nlohmann-json3-dev protobuf-compiler protobuf-compiler-grpc
)

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

explain_packages() {
  echo "isqs needs these Debian 12 packages, or this system's equivalents:"
  echo "$*" | fold -sw 100 | sed 's/^/  /'
}

# Elsewhere it installs nothing: the step that needs a package fails, and its caller explains.
install_packages() {
  is_debian_12 || return 0
  local package missing=() as_root=()
  local installed
  installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One source that cannot be reached need not stop an installation from the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
