# shellcheck shell=bash

# The machine's /proc/sys is read-only, so this only notes what it is to write.
stand_in_for_sysctl() {
  install --mode=755 /dev/stdin /usr/local/sbin/sysctl <<'END'
#!/bin/bash
if [[ " $* " == *" -n "* ]]; then exec /usr/sbin/sysctl "$@"; fi
echo "sysctl $*" | sed 's/ -- / /' >>/srv/log
END
}

# Nor can it load modules. This adds them to the list of those that are built in.
stand_in_for_modprobe() {
  mkdir -p "/lib/modules/$(uname -r)" /srv/python
  echo kernel/toy_built_in.ko >"/lib/modules/$(uname -r)/modules.builtin"
  install --mode=755 /dev/stdin /usr/local/sbin/modprobe <<'END'
#!/bin/bash
echo "modprobe $*" >>/srv/log
list=/lib/modules/$(uname -r)/modules.builtin
case " $* " in
  *" missing "*) echo "modprobe: FATAL: Module missing not found" >&2 && exit 1 ;;
  *" -n "*) ;;
  " -r "*) sed -i "\|/$2.ko|d" "$list" ;;
  *) echo "kernel/$1.ko" >>"$list" ;;
esac
END
  # Ansible's module fails on a kernel that has no /proc/modules, and is given an empty one.
  cat >/srv/python/sitecustomize.py <<'END'
import builtins
real_open = builtins.open
builtins.open = lambda path, *rest, **named: real_open("/dev/null" if path == "/proc/modules" else path, *rest, **named)
END
}

prepare() {
  stand_in_for_sysctl
  stand_in_for_modprobe
  systemctl start dbus
  hostname old
  echo old >/etc/hostname
  printf '127.0.0.1 localhost old\n127.0.1.1 web.example.org web\n' >/etc/hosts
  printf 'PATH=/bin\n# Kept\n1 2 * * * unnamed\n' | crontab -u fleet -
  printf '# Kept\n\nvm.swappiness = 10\ntoy.old = 1\n' >/etc/sysctl.conf
  printf '# Kept\n/dev/toy\t/srv/disk  ext4  defaults\n/swap1 none swap sw 0 0\n' >/etc/fstab
  printf '\xEF\xBB\xBFtop=1\r\n[main]\r\n;port = 1\r\nhost=a\r\nhost=b\r\n\r\n# Old\r\n[old]\r\nx = 1\r\n' >/srv/app.ini
  mkdir -p /srv/bound /srv/toys /etc/modprobe.d /etc/modules-load.d
  touch /srv/bound/seen /srv/toys/{a,b,a.1}
}

inspect() {
  show /srv/log /etc/{hostname,machine-info} /etc/sysctl.conf /etc/fstab /etc/cron.d/toy* /srv/*.ini /srv/new /srv/mnt
  show /etc/modprobe.d/toy* /etc/modules-load.d/toy* /etc/alternatives/toy* /var/lib/dpkg/alternatives/toy*
  hostname
  crontab -u fleet -l
  findmnt --list --noheadings --output TARGET,FSTYPE,OPTIONS | grep ^/srv/ | sed 's/,lowerdir.*//'
  iptables -S
  iptables -t nat -S
  ip6tables -S
}
