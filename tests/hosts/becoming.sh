# shellcheck shell=bash disable=SC2154

# expect_user NAME: a play that fails unless modules, `raw` and `script` run as this user.
expect_user() {
  echo 'id -un' >who.sh
  write_play 'become: true' "become_user: $1" <<END
- {command: id -un, register: module}
- {raw: 'x=\$(id -un); echo \$x', register: raw}
- {script: who.sh, register: script}
- assert: {that: "[module, raw, script] | map(attribute='stdout') | map('trim') | list == ['$1'] * 3"}
END
}

# expect_refusal MESSAGE: for a module and for `raw`. The host fails, and is not unreachable.
expect_refusal() {
  local task
  for task in '- ping:' '- raw: "true"'; do
    write_play 'become: true' <<<"$task"
    play 2
    said "FAILED.*$1"
  done
}

test_sudo_with_no_password() {
  expect_user root
  play 0
  play 0 -e ansible_become_password=unused
}

test_sudo_with_a_password() {
  variables 'ansible_user: admin' 'ansible_become_password: "{{ password }}"'
  expect_user root
  play 0
}

test_sudo_with_a_password_and_flags_that_forbid_asking() {
  expect_user root
  local flags
  for flags in -HSn '-nH -n' --non-interactive '--non -H'; do
    variables 'ansible_user: admin' 'ansible_become_password: "{{ password }}"' \
      "ansible_become_flags: $flags"
    play 0
  done

  # The last letter here belongs to the group's name.
  write_play 'become: true' 'become_user: admin' 'become_flags: -Hngadmin' <<<'- ping:'
  variables 'ansible_become_password: unused' 'ansible_user: root'
  play 0
}

test_sudo_with_a_login_shell() {
  expect_user app
  play 0 -e ansible_become_flags=-i
}

test_sudo_refusals() {
  variables 'ansible_user: admin'
  expect_refusal 'Missing sudo password'
  variables 'ansible_user: admin' 'ansible_become_password: wrong'
  expect_refusal 'Incorrect sudo password'
  variables 'ansible_user: app' 'ansible_become_password: "{{ password }}"'
  expect_refusal 'sudoers'
  variables 'ansible_become_user: stranger'
  expect_refusal 'unknown user'
}

test_su_with_a_password() {
  variables 'ansible_become_method: su' 'ansible_become_password: "{{ password }}"'
  expect_user root
  play 0
  expect_user app
  play 0 -e ansible_become_flags=-l
}

test_su_from_root_needs_no_password() {
  variables 'ansible_become_method: su' 'ansible_user: root'
  expect_user app
  play 0
}

test_su_refusals() {
  variables 'ansible_become_method: su'
  expect_refusal 'Missing su password'
  variables 'ansible_become_method: su' 'ansible_become_password: wrong'
  expect_refusal 'Incorrect su password'
  variables 'ansible_become_method: su' 'ansible_become_user: stranger'
  expect_refusal 'stranger does not exist'
}

test_an_unprivileged_user_gets_files_that_no_other_can_read() {
  head --bytes=300000 /dev/urandom >large
  write_play 'become: true' 'become_user: app' <<'END'
- copy: {src: large, dest: ~/large, mode: "0600"}
- {shell: pwd && ls}
END
  play 0
  cmp large "$FLEET/home/app/large"
  equal "$(stat --format=%U "$FLEET/home/app/large")" app
  equal "$(find "$FLEET"/home/{app,fleet} -perm /077)" ""
}

test_become_on_a_local_connection() {
  variables 'ansible_connection: local'
  expect_user app
  play 0
  play 0 -e ansible_become_method=su
  equal "$(logins)" 0
}

test_no_secret_is_in_a_command_line_or_the_output() {
  echo 'cat /proc/[0-9]*/cmdline >>/run/seen; true' >look.sh
  write_play 'become: true' <<'END'
- {shell: "{{ lookup('file', 'look.sh') }}", environment: {TOKEN: "{{ password }}"}, no_log: true}
- raw: "{{ lookup('file', 'look.sh') }}"
- script: look.sh
END
  variables 'ansible_user: admin' 'ansible_ssh_extra_args: -o PubkeyAuthentication=no' \
    'ansible_password: "{{ password }}"' 'ansible_become_password: "{{ password }}"'
  play 0 -vvvv
  play 0 -vvvv -e ansible_become_method=su
  grep --quiet --text NumberOfPasswordPrompts /run/seen
  if grep --text '[$]ecret' /run/seen said; then fail "a password shows"; fi
}
