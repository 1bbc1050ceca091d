# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing on Debian or Ubuntu, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
venv=$build/venv

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints the entries of a list, without comments and blank lines.
read_list() { sed -E 's/[[:space:]]*#.*//; /^$/d' "$1"; }

apt_get() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run this as root, or first run: apt-get $*"
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=120 "$@" >&2
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on as if these were installed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  step "Installing ${missing[*]}"
  # One unreachable source fails the update, though the packages may come from another.
  apt_get update || true
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# Takes pip's arguments, and installs into a Python environment inside the build folder.
install_python_packages() {
  install_packages python3-venv
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

build_targets() {
  local packages options=()
  mapfile -t packages <<<"$(read_list "$root/tools/packages")"
  install_packages "${packages[@]}"
  if [[ -x $root/tools/get-arrow ]]; then "$root/tools/get-arrow" >&2; fi

  step "Building $*"
  [[ -f $build/CMakeCache.txt ]] || options=(-G Ninja)
  [[ ! -x $venv/bin/python ]] || options+=("-DPython_EXECUTABLE=$venv/bin/python")
  cmake -S "$root" -B "$build" "${options[@]}" --log-level=WARNING >&2
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}
