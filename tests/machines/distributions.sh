# shellcheck shell=bash
prepare() {
  # Only the distributions that link to it have it.
  mv /usr/bin/lsb_release /srv/
}

inspect() {
  show /etc/os-release
}
