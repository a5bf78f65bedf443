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
