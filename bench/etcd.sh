# shellcheck shell=bash disable=SC2154
# Members of etcd on loopback. The caller sets $scratch, and $ip to an address of its own.

members=()

ask_etcd() {
  curl --silent --fail --noproxy '*' --max-time 2 --data "$3" "http://$ip:2379$1/v3/$2"
}

# start_etcd COUNT
start_etcd() {
  local member peers=""
  for ((member = 0; member < $1; member++)); do peers+=${peers:+,}m$member=http://$ip:2380$member; done
  for ((member = 0; member < $1; member++)); do
    env -i etcd --name "m$member" --data-dir "$scratch/etcd/$member" --initial-cluster "$peers" \
      --{listen,advertise}-client-urls="http://$ip:2379$member" \
      --{listen,initial-advertise}-peer-urls="http://$ip:2380$member" 2>>"$scratch/etcd.log" &
    members[member]=$!
    disown
  done
  for _ in $(seq 100); do
    if ask_etcd 0 kv/range '{"key": "AA=="}' >/dev/null; then return; fi
    sleep 0.1
  done
  cat "$scratch/etcd.log" >&2
  exit 1
}

stop_etcd() {
  if ((${#members[@]} > 0)); then kill -KILL "${members[@]}"; fi
  members=()
}
