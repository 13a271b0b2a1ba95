# shellcheck shell=bash
# Packages and services on a machine that is the charm's to change: apt, and systemd.

service_name=shop-${JUJU_UNIT_NAME/\//-}
service_folder=/srv/$service_name

make_service_folder() {
  getent passwd drover-shop >/dev/null ||
    useradd --system --user-group --shell /usr/sbin/nologin drover-shop
  mkdir -p "$service_folder/data"
  chown root:drover-shop "$service_folder"
  chown drover-shop:drover-shop "$service_folder/data"
  chmod 2750 "$service_folder" # New files take the folder's group.
  ln -sfn "$service_folder" service
}

# Call it before installing a package whose own service is not wanted.
keep_from_starting() {
  systemctl --quiet --no-reload mask "$1"
}

install_packages() (
  export DEBIAN_FRONTEND=noninteractive
  local install=(apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@")

  # A hook that was cut short may have left apt running, which then still holds this lock.
  exec 9>/run/lock/shop-packages
  flock 9
  "${install[@]}" && return

  juju-log "mending dpkg's state and fetching the package lists, to try again"
  dpkg --configure --pending || true # What it cannot finish, apt installs again.
  apt-get update -qq
  "${install[@]}" --fix-broken
)

service_is_running() {
  systemctl --quiet is-active "$service_name"
}

restart_service() {
  cat >"/etc/systemd/system/$service_name.service" <<UNIT
[Unit]
Description=$JUJU_UNIT_NAME of the shop
StartLimitIntervalSec=0

[Service]
Type=exec
User=drover-shop
AmbientCapabilities=CAP_NET_BIND_SERVICE
WorkingDirectory=$service_folder
ExecStart=$service_folder/run
StandardOutput=append:$service_folder/output.log
Restart=always
RestartSec=1

[Install]
WantedBy=multi-user.target
UNIT
  systemctl --quiet enable "$service_name"
  systemctl restart "$service_name"
}

signal_service() {
  systemctl kill --kill-who=main --signal="$1" "$service_name"
}

remove_service() {
  local unit=/etc/systemd/system/$service_name.service
  [[ -e $unit ]] || return 0
  systemctl --quiet disable --now "$service_name"
  rm "$unit"
}
