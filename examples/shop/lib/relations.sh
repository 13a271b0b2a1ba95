# shellcheck shell=bash
# Offering a server over a relation, and finding those that others offer.

# Prints the ids of endpoint $1's relations, but for one that this hook is ending.
live_relations() {
  local ids id
  ids=$(relation-ids "$1")
  for id in $ids; do
    [[ $JUJU_HOOK_NAME == *-relation-broken && $id == "$JUJU_RELATION_ID" ]] || echo "$id"
  done
}

# publish ENDPOINT KEY=VALUE...
publish() {
  local ids id
  ids=$(live_relations "$1")
  for id in $ids; do relation-set -r "$id" "${@:2}"; done
}

# Prints "RELATION UNIT" for each unit on the other side of endpoint $1.
related_units() {
  local ids id units unit
  ids=$(live_relations "$1")
  for id in $ids; do
    units=$(relation-list -r "$id")
    for unit in $units; do echo "$id $unit"; done
  done
}

# Prints "RELATION UNIT HOST PORT" for each unit that offers a server on endpoint $1. These go into
# config files, so what is not plainly a host and a port is passed over.
related_servers() {
  local id unit host port
  related_units "$1" | while read -r id unit; do
    host=$(relation-get -r "$id" host "$unit")
    port=$(relation-get -r "$id" port "$unit")
    if [[ $host =~ ^[[:alnum:].-]+$ ]] && is_port "$port"; then
      echo "$id $unit $host $port"
    elif [[ -n $host$port ]]; then
      juju-log -l WARNING "$unit offers '$host' and '$port', which are not a host and a port"
    fi
  done
}
