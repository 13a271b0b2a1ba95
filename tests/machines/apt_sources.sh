# shellcheck shell=bash
prepare() {
  bash /srv/files/debian-repository /srv/toys
  rm -r /etc/apt /var/lib/apt
  mkdir -p /etc/apt/{apt.conf.d,preferences.d,sources.list.d,trusted.gpg.d} /var/lib/apt/lists/partial
  : >/var/lib/dpkg/status
  printf '%s\n' '# Toys' '' '# deb [trusted=yes] file:/srv/toys extra main # newer' >/etc/apt/sources.list

  gpg --dearmor </srv/files/toys.asc >/srv/toys/key.gpg
  systemd-run --quiet --property=Type=exec python3 -m http.server --bind 127.0.0.1 --directory /srv 8080
  socat -u /dev/null TCP:127.0.0.1:8080,retry=600,interval=0.05
}

inspect() {
  show /etc/apt/sources.list* /etc/apt/keyrings
  ls /var/lib/apt/lists
  apt-key adv --list-keys --with-colons 2>/dev/null | grep ^fpr
  debconf-show toy | sort
}
