# shellcheck shell=bash
prepare() {
  groupadd old; mkdir /srv/kh /srv/ak; printf "# c\n\n# c\nssh-rsa   AAAAold   two  words\njunk\nno-pty,from=\"a b\" ssh-ed25519 AAAAopt\n" | tee /srv/ak/a /srv/ak/b >/srv/ak/c
  useradd --create-home keeper
  useradd --no-create-home homeless
  useradd --create-home leaver
}

inspect() {
  show /etc/passwd /etc/group /srv/kh /srv/ak /home/keeper/.ssh
  cat /etc/shadow
  find /home /srv/homes -path /home/fleet -prune -o -printf '%p %M %u:%g\n' | sort
}
