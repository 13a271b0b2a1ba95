# shellcheck shell=bash
# Packages and services on a host that must stay unchanged. All is kept in the unit's own folder,
# and nothing needs root.

make_service_folder() {
  mkdir -p service/data service/packages
}

# Unpacking a package runs none of its scripts, so nothing starts.
keep_from_starting() { :; }

# Unpacks the packages, and whatever they need that the host lacks, into service/packages.
install_packages() (
  # A hook that was cut short may have left apt running, which then still holds this lock.
  exec 9>service/packages.lock
  flock 9

  rm -rf apt
  mkdir -p apt/lists/partial apt/archives/partial
  for list in /var/lib/apt/lists/*_*; do cp -p "$list" apt/lists; done
  # The host's own apt hooks would write to the host.
  printf '#clear %s;\n' APT::Update APT::Install AptCli::Hooks Binary::apt-get >apt/config
  local apt=(apt-get -qq -c apt/config -o Debug::NoLocking=true
    -o Dir::State::status=/var/lib/dpkg/status -o "Dir::State=$PWD/apt"
    -o "Dir::Cache=$PWD/apt" -o "Dir::Log=$PWD/apt")
  local download=("${apt[@]}" install --download-only --reinstall --no-install-recommends "$@")

  if ! "${download[@]}"; then
    juju-log "fetching the package lists, to try again"
    "${apt[@]}" update
    "${download[@]}"
  fi
  for package in apt/archives/*.deb; do dpkg-deb --extract "$package" service/packages; done
  rm -rf apt
)

# The daemon inherits a lock and holds it for life. A process number alone could be another's.
service_is_running() {
  ! flock --nonblock service/run.lock true
}

restart_service() (
  remove_service
  cd service || return
  rm -f pid
  exec 9>run.lock
  flock 9
  local libraries=(packages/{usr/,}lib/*-linux-*)
  # In a session of its own and with none of the hook's files, it outlives the hook and the agent.
  # shellcheck disable=SC2016
  env -i PATH=packages/usr/sbin:packages/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LD_LIBRARY_PATH="$(IFS=: && echo "${libraries[*]}")" \
    PYTHONPATH=packages/usr/lib/python3/dist-packages \
    setsid --fork sh -c 'echo $$ >pid && exec ./run' </dev/null >>output.log 2>&1
)

signal_service() {
  kill -s "$1" "$(<service/pid)"
}

remove_service() {
  [[ -d service ]] || return 0
  local signal=TERM
  while service_is_running; do
    # It may have ended just now, or not have written its number yet.
    (signal_service $signal) 2>/dev/null || true
    flock --wait 10 service/run.lock true || signal=KILL
  done
}
