# shellcheck shell=bash
# Sourced by the scripts: where things are, and how missing packages get installed.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # used by the scripts
build=$(realpath -m "${SPECPAR_BUILD_DIR:-$root/build}")

die() {
  echo "${0##*/}: error: $*" >&2
  exit 1
}

# Succeeds if what a Debian package provides is there, however it was installed.
provided() {
  local llvm
  llvm=$(llvm-config-22 --prefix 2>/dev/null) || llvm=/usr/lib/llvm-22
  case $1 in
  llvm-22-dev) [[ -e $llvm/include/llvm/Plugins/PassPlugin.h ]] ;;
  llvm-22-tools) [[ -x $llvm/bin/FileCheck ]] ;;
  lld-22) [[ -x $llvm/bin/ld.lld ]] ;;
  libomp-22-dev) [[ -e $llvm/lib/libomp.so ]] ;;
  libpolly-22-dev) [[ -e $llvm/lib/libPolly.a ]] ;;
  libjansson-dev) has_header jansson.h ;;
  libstb-dev) has_header stb/stb_ds.h ;;
  libgtest-dev) has_header gtest/gtest.h ;;
  python3-*) [[ -d /usr/lib/python3/dist-packages/${1#python3-} ]] ;;
  ninja-build) type -P ninja >/dev/null ;;
  *) type -P "$1" >/dev/null ;;
  esac
}

has_header() { [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]]; }

# Installs those of the named Debian packages that are missing, or says why it cannot.
require_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    provided "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  grep -qsx 'ID=debian' /etc/os-release ||
    die "install this system's equivalents of these Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    type -P sudo >/dev/null || die "sudo is missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing Debian packages: ${missing[*]}"
  if [[ " ${missing[*]} " == *" libomp-22-dev "* ]]; then
    echo "libomp-22-dev replaces any other libomp-N-dev: they exclude each other."
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  "${apt[@]}" update || echo "Some package lists could not be updated; trying the rest." >&2
  quietly "${apt[@]}" install --no-install-recommends "${missing[@]}" ||
    die "could not install ${missing[*]} (Debian 12 has LLVM 22 in bookworm-security)"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  echo "$output" >&2
  return 1
}
