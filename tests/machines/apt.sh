# shellcheck shell=bash
prepare() {
  bash /srv/files/debian-repository /srv/toys
  rm -r /etc/apt /var/lib/apt
  mkdir -p /etc/apt/{apt.conf.d,preferences.d} /var/lib/apt/{lists/partial,periodic}
  printf '%s [trusted=yes] file:/srv/toys %s main\n' deb main deb extra deb-src main >/etc/apt/sources.list
  touch --date=@1000000000 /var/lib/apt/lists
  # Each update leaves the same time, so that the results are the same.
  cat >/etc/apt/apt.conf <<'CONF'
APT::Update::Post-Invoke-Success { "touch --date=@1500000000 /var/lib/apt/periodic/update-success-stamp"; };
#clear APT::Build-Essential;
APT::Build-Essential { "toy-lib"; };
Dpkg::Use-Pty "false";
CONF
  # With no packages of its own, the machine's apt is quick.
  : >/var/lib/dpkg/status
  printf '#!/bin/sh\nexit 0\n' | install --mode=755 /dev/stdin /usr/sbin/policy-rc.d
}

inspect() {
  dpkg-query --show --showformat='${Package} ${Version} ${Status}\n'
  apt-mark showauto
  show /var/log/policy-answer /usr/sbin/policy-rc.d* /etc/toy-conf
}
