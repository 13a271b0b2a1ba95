# shellcheck shell=bash disable=SC2154

# lose_host1 MODULE SIGNAL: in the middle of a task, signals the sshd of host1's connection.
# The others must go on, and the command must not run again.
lose_host1() {
  cat >/run/lose <<END
echo ran >>\$HOME/runs
process=\$\$
until grep -q sshd /proc/\$process/comm; do
  process=\$((\$(ps -o ppid= \$process)))
done
kill -$2 \$process
exec sleep 700
END
  write_play <<END
- {$1: sh /run/lose, when: inventory_hostname == 'host1'}
- ping:
END
  play 4 --limit all -e ansible_ssh_retries=2
  said 'fatal: \[host1\]: UNREACHABLE'
  said 'host0 +: ok=1 .*unreachable=0'
  said 'host2 +: ok=1 .*unreachable=0'
  equal "$(cat "$FLEET/home/fleet/runs")" ran
}

test_a_host_that_drops() {
  lose_host1 command KILL
  eventually running 0 '^sleep 700'
}

test_a_host_that_drops_during_raw() {
  lose_host1 raw KILL
  eventually running 0 '^sleep 700'
}

test_a_host_that_hangs_during_a_task() {
  mkdir host_vars
  echo 'ansible_ssh_extra_args: -o ServerAliveInterval=1' >host_vars/host1
  lose_host1 command STOP
  said 'not responding'
}

test_a_host_that_hangs_though_ssh_would_share() {
  echo "ControlPath $PWD/shared-%h" >>"$FLEET/ssh_config"
  ssh -F "$FLEET/ssh_config" -M -f -N 127.1.0.2
  test_a_host_that_hangs_during_a_task
}

test_a_host_that_never_answers() {
  another_sshd 2222
  kill -STOP "$(<2222.pid)"
  mkdir host_vars
  echo '{ansible_port: 2222, ansible_ssh_timeout: 1}' >host_vars/host1
  play 4 --limit all
  said 'fatal: \[host1\]: UNREACHABLE.*timed out'
  said 'host2 +: ok=1 '
}

test_an_unreachable_host_stops_a_rollout_under_any_errors_fatal() {
  mkdir host_vars
  echo 'ansible_port: 1' >host_vars/host0
  write_play 'serial: 2' 'any_errors_fatal: true' <<<'- ping:'
  play 4 --limit all
  equal "$(logins)" 1
}

test_a_login_that_hangs() {
  another_sshd 2222 -o 'ForceCommand=cat'
  variables 'ansible_port: 2222' 'ansible_ssh_timeout: 2'
  play 4
  said 'UNREACHABLE.*timed out'
}

# A command's parent is its keeper. Then come the module's process, and the helper.
test_a_helper_that_dies_fails_its_host_by_name() {
  write_play <<'END'
- shell: kill -KILL $(ps -o ppid= $(($(ps -o ppid= $PPID)))); exec sleep 700
  when: inventory_hostname == 'host1'
- ping:
END
  local become
  for become in false true; do
    play 4 --limit all -e ansible_become=$become
    said 'fatal: \[host1\].*drover-helper ended'
    said 'host2 +: ok=1 '
    eventually running 0 '^sleep 700'
  done
}

test_a_module_that_dies_fails_only_its_task() {
  write_play <<'END'
- {shell: kill -KILL $(ps -o ppid= $PPID), ignore_errors: true}
- ping:
END
  play 0
  said 'process for the module ended with status 137'
  equal "$(logins)" 1
}

test_a_lost_host_is_reached_again_by_the_next_task() {
  write_play <<'END'
- {shell: kill -KILL $(ps -o ppid= $(($(ps -o ppid= $PPID)))), ignore_unreachable: true}
- ping:
END
  play 0
  equal "$(logins)" 2
}

# Writes /run/spread, which holds a lock in /run/locks until it is asked to stop. It runs five of
# `sleep 700`: in its own group, in another group, in another session, as a daemon that has left its
# parent too, and one that ignores SIGTERM.
write_spreading_command() {
  mkdir --mode=777 /run/locks
  cat >/run/spread <<'END'
trap 'rm /run/locks/$$; exit' TERM
touch /run/locks/$$
sleep 700 | cat &
timeout 800 sleep 700 &
setsid sleep 700 &
(setsid sleep 700 &)
setsid sh -c 'trap "" TERM; exec sleep 700' &
wait
END
}

test_a_timeout_ends_the_command() {
  write_spreading_command
  write_play 'timeout: 5' 'ignore_errors: true' <<'END'
- {ping: , timeout: 0}
- {shell: setsid sleep 900 &, timeout: 0}
- command: sh /run/spread
- raw: sh /run/spread
- {raw: sh /run/spread, connection: local}
END
  play 0
  said 'ignored=3'
  eventually running 0 'sleep 700'
  equal "$(ls /run/locks)" ""
  running 1 '^sleep 900'
}

test_an_async_job_outlives_the_connection() {
  write_play <<<'- {command: sleep 700, async: 800, poll: 0}'
  play 0
  play 0 --become
  eventually running 0 '^ssh |sshd.*@'
  eventually running 2 '^sleep 700'
}

# stop_play_with SIGNAL STATUS: while commands run in every way that they can.
stop_play_with() {
  write_spreading_command
  cat >ways <<'END'
module
by_sudo ansible_become=true
by_su ansible_become=true ansible_become_method=su ansible_become_user=app
raw
raw_by_sudo ansible_become=true
raw_by_su ansible_become=true ansible_become_method=su ansible_become_user=app
local ansible_connection=local
raw_local ansible_connection=local
raw_local_by_sudo ansible_connection=local ansible_become=true ansible_become_user=app
END
  variables 'ansible_host: 127.1.0.1' "ansible_ssh_common_args: -F $FLEET/ssh_config" \
    'ansible_become_password: "{{ password }}"'
  write_play 'strategy: free' <<'END'
- shell: setsid sleep 900 &
- {command: sleep 900, async: 1000, poll: 0}
- {command: sh /run/spread, when: "'raw' not in inventory_hostname"}
- raw: sh /run/spread
END
  start_play -i ways --limit '!fleet'
  eventually running 45 '^sleep 700'
  kill "-$1" "$playing"
  finish_play "$2"
  eventually running 0 'sleep 700|^ssh |sshd.*@'
  equal "$(ls /run/locks)" ""

  # What finished tasks started is still there, and the jobs are all that is left of the helpers.
  running 18 '^sleep 900'
  pgrep --full '^sleep 900' | xargs kill
  eventually running 0 drover-helper
}

test_ctrl_c_leaves_nothing_running() { stop_play_with INT 99; }

test_killing_drover_leaves_nothing_running() { stop_play_with KILL 137; }
