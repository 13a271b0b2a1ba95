# shellcheck shell=bash
# A unit's one daemon. It runs in the folder `service`, and may write only to `service/data`.

# Replaces the service's file $1 with standard input, in one step.
write_service_file() {
  (umask 027 && cat >"service/$1.new")
  mv "service/$1.new" "service/$1"
}

# Says what the daemon is: a command, whose paths may be relative to the service's folder.
define_service() {
  printf '#!/bin/bash\nexec %s\n' "${*@Q}" | write_service_file run
  chmod ug+x service/run
}

# A digest of the command, of `config` if there is one, and of the charm's own programs.
service_version() {
  cat service/run service/confi[g] src/* | sha256sum | cut -c1-16
}

# Restarts the daemon unless it runs with the present files, and returns once the command "$@"
# succeeds. The version is recorded last, so a hook that was cut short does it all again.
keep_running() {
  if service_is_running && [[ -e service/running-$(service_version) ]]; then return; fi
  rm -f service/running-*
  restart_service
  await_service "$@"
  touch "service/running-$(service_version)"
}

# Tries the command "$@" until it succeeds. Fails, with the daemon's last words, if that has ended
# or a minute has passed.
await_service() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)) || ! service_is_running; then
      echo "the service of $JUJU_UNIT_NAME does not answer. It last said:" >&2
      tail -n 10 service/output.log >&2
      return 1
    fi
    sleep 0.05
  done
}

# answers HOST PORT REQUEST TEXT: whether the reply to REQUEST holds TEXT.
answers() {
  (
    exec 3<>"/dev/tcp/$1/$2" && printf '%b' "$3" >&3 && timeout 5 grep -qF -- "$4" <&3
  ) 2>/dev/null
}
