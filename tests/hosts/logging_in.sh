# shellcheck shell=bash disable=SC2154

test_communicator_conforms() {
  "$support/../../build/sanitized/tests/remote_tests" --gtest_filter='Ssh/*' | tee said
  said 'OK.*ALostConnection'
}

test_a_key_and_one_connection_serve_a_whole_play() {
  write_play <<'END'
- ping:
- {command: id -un, become: true}
- {command: id -un, register: who, failed_when: who.stdout != 'fleet'}
- {command: id -un, delegate_to: host0}
END
  play 0 --limit all
  equal "$(logins)" 3
}

test_reset_connection_logs_in_again() {
  write_play <<'END'
- {ping: , become: true}
- meta: reset_connection
- {ping: , become: true}
END
  play 0
  equal "$(logins)" 2
}

test_an_agent() {
  eval "$(ssh-agent -a "$PWD/agent")"
  ssh-add "$FLEET/user_key"
  mv "$FLEET/user_key" hidden_key
  SSH_AUTH_SOCK="" play 4
  said 'UNREACHABLE.*Permission denied'
  play 0
}

test_a_password() {
  local no_key='ansible_ssh_extra_args: -o PubkeyAuthentication=no'
  variables "$no_key" 'ansible_password: "{{ password }}"'
  play 0
  grep '^Accepted password' "$FLEET/sshd.log"

  variables "$no_key"
  play 4
  said 'UNREACHABLE.*Permission denied'
}

test_a_wrong_password_is_tried_once() {
  variables 'ansible_ssh_extra_args: -o PubkeyAuthentication=no' 'ansible_password: wrong' \
    'ansible_ssh_retries: 3'
  play 4
  equal "$(grep --count '^Failed password' "$FLEET/sshd.log")" 1
}

test_a_port_and_a_user() {
  another_sshd 2222
  variables 'ansible_port: 2222' 'ansible_user: app'
  play 0
  grep '^Accepted publickey for app' 2222.log
}

test_a_jump_host_that_takes_two_at_a_time() {
  another_sshd 2222 -o MaxStartups=2
  local index
  for index in {1..12}; do echo "far$index ansible_host=127.2.0.$index"; done >far
  variables "ansible_ssh_common_args: -F $FLEET/ssh_config -J app@127.0.0.1:2222"
  write_play <<<'- raw: "true"'
  play 0 -i far --limit 'far*'
  equal "$(logins 2222.log) $(logins)" "12 12"
}

test_a_jump_host_that_refuses_is_asked_once() {
  another_sshd 2222
  variables "ansible_ssh_common_args: -F $FLEET/ssh_config -J stranger@127.0.0.1:2222"
  play 4
  said 'UNREACHABLE.*Permission denied'
  equal "$(grep --count '^Invalid user stranger' 2222.log)" 1
}

test_an_unknown_host_key() {
  : >"$FLEET/known_hosts"
  play 4
  said 'UNREACHABLE.*Host key verification failed.*accept-new'

  # The question whether to trust it must not be answered with the password.
  variables 'ansible_password: "yes"'
  play 4
  equal "$(logins)" 0

  variables
  ANSIBLE_HOST_KEY_CHECKING=false play 0
}

test_a_changed_host_key_is_not_tried_again() {
  echo "* $(cat "$FLEET/user_key.pub")" >"$FLEET/known_hosts"
  variables 'ansible_ssh_retries: 3'
  play 4
  said 'UNREACHABLE.*HAS CHANGED'
  eventually grep preauth "$FLEET/sshd.log"
  equal "$(grep --count preauth "$FLEET/sshd.log")" 1
}

test_retries_reach_a_host_that_comes_up_late() {
  cat >late_ssh <<'END'
#!/bin/sh
if mkdir "$HOME/tried" 2>/dev/null; then exec ssh -p 1 "$@"; fi
exec ssh "$@"
END
  chmod +x late_ssh
  local task
  for task in '- ping:' '- raw: "true"'; do
    write_play <<<"$task"
    variables "ansible_ssh_executable: $PWD/late_ssh"
    play 4
    said 'UNREACHABLE.*Connection refused'
    rmdir tried
    play 0 -e ansible_ssh_retries=1
    rmdir tried
  done
}

test_login_noise_is_passed_over() {
  echo 'Authorised users only:' >banner
  another_sshd 2222 -o "Banner=$PWD/banner"
  cat >"$FLEET/home/fleet/.bashrc" <<'END'
printf 'Welcome\n\0\377 and no last line break'
echo 'You have mail' >&2
END
  sed 's|/fleet:/bin/sh|/fleet:/bin/bash|' /etc/passwd >passwd && cat passwd >/etc/passwd
  ssh -F "$FLEET/ssh_config" 127.1.0.1 true | grep --text Welcome
  variables 'ansible_port: 2222'
  write_play <<'END'
- {command: echo one, register: first}
- {raw: echo two, register: second}
- {raw: echo three, register: third, become: true}
- assert:
    that:
      - first.stdout_lines + third.stdout_lines == ['one', 'three']
      - first.stderr ~ third.stderr == ''
      # As in Ansible, this one runs in the login shell, with what that prints.
      - second.stdout_lines[-1] is search('two$')
END
  play 0
}

test_the_usual_ssh_args_of_an_ansible_cfg() {
  cat >ansible.cfg <<END
[ssh_connection]
ssh_args = -C -tt -o ControlMaster=auto -o ControlPersist=10m -o ControlPath=$PWD/shared
END
  write_play <<'END'
- {ping: , become: true}
- raw: "true"
END
  play 0
  eventually running 0 'drover-helper|^ssh |sshd.*@'
}

test_reset_connection_logs_in_again_though_ssh_would_share() {
  write_play <<<'[ping: , meta: reset_connection, ping: ]'
  ANSIBLE_SSH_ARGS="-o ControlMaster=auto -o ControlPersist=10m -o ControlPath=$PWD/shared" play 0
  equal "$(logins)" 2

  printf '%s\n' 'ControlMaster auto' 'ControlPersist 10m' "ControlPath $PWD/shared" >>"$FLEET/ssh_config"
  play 0
  equal "$(logins)" 4
}

test_a_connection_opened_by_hand_serves_when_it_is_named() {
  ssh -F "$FLEET/ssh_config" -M -S "$PWD/shared" -f -N 127.1.0.1
  variables "ansible_ssh_extra_args: -S $PWD/shared"
  play 0
  equal "$(logins)" 1
}
