# shellcheck shell=bash

# unit NAME [LINE...]: a service that logs each start and reload, with these lines under [Install].
unit() {
  cat >"/usr/lib/systemd/system/$1.service" <<END
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=sh -c 'echo start %n >>/srv/log'
ExecReload=sh -c 'echo reload %n >>/srv/log'
[Install]
$(printf '%s\n' "${@:2}")
END
}

sysv_script() {
  install --mode=755 /dev/stdin /etc/init.d/t-sysv <<'END'
#!/bin/sh
### BEGIN INIT INFO
# Provides: t-sysv
# Required-Start:
# Required-Stop:
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
[ "$1" = status ] || echo "$1 t-sysv" >>/srv/log
END
}

# The machine has no logind, which the `shutdown` that Ansible runs would need.
shutdown_script() {
  install --mode=755 /dev/stdin /srv/shutdown <<'END'
#!/bin/bash
echo "shutdown $1 ${*: -1}" >>/srv/log
systemd-run --quiet --on-active=0.3 --timer-property=AccuracySec=1ms systemctl reboot
END
}

prepare() {
  local name
  for name in t-web t-many@ t-masked t-stale; do unit $name WantedBy=multi-user.target; done
  unit t-static
  unit t-indirect Also=t-masked.service
  unit t-named WantedBy=multi-user.target Alias=t-alias.service
  printf '[Service]\nType=oneshot\nExecStart=false\n' >/usr/lib/systemd/system/t-broken.service
  cp /usr/lib/systemd/system/t-web.service /usr/lib/systemd/user/t-session.service
  # Each script is asked for its status by service_facts.
  rm /etc/init.d/*
  sysv_script
  shutdown_script
  systemctl enable t-named t-stale
  # systemd now remembers that t-stale is enabled, though it no longer is.
  systemctl start t-stale
  systemctl show t-stale
  rm /etc/systemd/system/multi-user.target.wants/t-stale.service
}

inspect() {
  sort /srv/log
  find /etc/systemd /etc/rc?.d -name '*t-*' -type l -printf '%p %l\n' | sort
  systemctl list-units --plain --no-legend --state=active,failed 't-*'
}
