# shellcheck shell=bash
prepare() {
  groupadd old
  useradd --create-home keeper
  useradd --no-create-home homeless
  useradd --create-home leaver
  printf '# Kept\nssh-rsa AAAAold old\nssh-rsa AAAAother other\n' >/srv/keys
}

inspect() {
  show /etc/passwd /etc/group /srv/keys /srv/known_hosts /home/keeper/.ssh
  # The day of a password's last change may turn between the two runs.
  cut -d: -f1,2,4- /etc/shadow
  find /home -path /home/fleet -prune -o -printf '%p %M %u:%g\n' | sort
}
