# shellcheck shell=bash source-path=SCRIPTDIR/..
# What the shop's charms share. Each links to this folder, and drover packs a copy with it.

set -euo pipefail
shopt -s inherit_errexit nullglob

source lib/relations.sh
source lib/service.sh

# These two files define the same functions, for the two kinds of machine.
if [[ ${DROVER_SHARED_HOST:-} == 1 ]]; then
  source lib/shared_host.sh
else
  source lib/own_system.sh
fi

# Each charm defines `install` and `converge`. The first also runs after a refresh. The second looks
# at the config and the relations as they are now, not at what changed, so any hook may run it.
handle_hook() {
  case $JUJU_HOOK_NAME in
    install | upgrade-charm)
      status-set maintenance "installing"
      make_service_folder
      install
      ;;
    stop | remove) remove_service ;;
    *) converge ;;
  esac
}

is_port() {
  [[ $1 =~ ^[1-9][0-9]{0,4}$ ]] && (($1 <= 65535))
}

# Ends the hook, with the unit blocked and its service as it was, unless $1 is a port.
require_port() {
  is_port "$1" && return
  status-set blocked "set the option 'port' to a number from 1 to 65535, not $1"
  exit 0
}

# Opens TCP port $1, and closes any other.
open_only() {
  local opened range
  opened=$(opened-ports)
  for range in $opened; do
    [[ $range == "$1/tcp" ]] || close-port "$range"
  done
  open-port "$1/tcp"
}
