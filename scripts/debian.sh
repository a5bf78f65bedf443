# shellcheck shell=bash
# What the scripts need of Debian's package system. To be sourced.

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

is_debian() { grep -sqx 'ID=debian' /etc/os-release; }

# Also true on Debian's derivatives, whose packages have the same names.
has_apt() { hash apt-get dpkg-query 2>/dev/null; }

# CI's checks run side by side, and apt does not wait for its own locks.
apt_as_root() {
  local command=(flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@")
  if ((EUID == 0)); then
    "${command[@]}"
  elif hash sudo 2>/dev/null; then
    sudo "${command[@]}"
  else
    fail "there is no sudo here. As root, run: apt-get $*"
  fi
}

install_missing() {
  local package missing=()
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing these system packages: ${missing[*]}"
  # One unreachable source fails the update, and need not stop the installation.
  apt_as_root update || true
  apt_as_root install -y --no-install-recommends "${missing[@]}"
}

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands the field
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | tail -n 1
}

# unpack_unstable [--bare PACKAGE] [--architecture NAME] DIRECTORY PACKAGE...
# Unpacks packages of Debian unstable with all that they depend on, and the bare one without.
unpack_unstable() (
  bare=
  if [[ $1 == --bare ]]; then
    bare=$2
    shift 2
  fi
  architecture=$(dpkg --print-architecture)
  if [[ $1 == --architecture ]]; then
    architecture=$2
    shift 2
  fi
  if [[ -z $(debian_mirror) ]]; then
    echo "Updating apt's package lists, to learn this machine's mirror"
    apt_as_root update || true
  fi
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || fail "apt knows no Debian mirror"

  # An apt of our own, which believes that nothing is installed, and so also fetches the newer C and
  # C++ runtimes that the packages were linked against.
  apt=$(mktemp -d)
  trap 'rm -r "$apt"' EXIT
  mkdir -p "$apt/lists/partial" "$apt/archives/partial"
  touch "$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" \
    >"$apt/sources.list"
  settings=()
  for setting in "Dir::Etc::SourceList=$apt/sources.list" Dir::Etc::SourceParts=/dev/null \
    "Dir::State=$apt" "Dir::State::status=$apt/status" "Dir::Cache=$apt" \
    "APT::Architecture=$architecture" "APT::Architectures=$architecture" \
    "APT::Sandbox::User=$(id -un)" Debug::NoLocking=true; do
    settings+=(--option "$setting")
  done
  apt-get -qq "${settings[@]}" update
  apt-get -qq "${settings[@]}" install --download-only --no-install-recommends "${@:2}"
  [[ -z $bare ]] || env -C "$apt/archives" apt-get -qq "${settings[@]}" download "$bare"

  mkdir -p "$1"
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
)
