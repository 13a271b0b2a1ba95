# shellcheck shell=bash disable=SC2154

# event NAME FILTER: applies jq to the events of this kind, from a run with --format json.
event() { jq --compact-output "select(.event == \"$1\") | $2" said; }

# Each command waits until its first line has been seen, so none can end before that is shown.
test_live_lines_come_while_a_command_runs() {
  install --directory --mode=777 /run/seen
  install --mode=755 /dev/stdin /run/talk <<'END'
#!/bin/sh
echo "first $1"
until [ -e "/run/seen/$1" ]; do sleep 0.1; done
printf 'last %s' "$1" >&2
END
  write_play <<'END'
- {command: "/run/talk {{ item }}", loop: [one, two]}
- {shell: /run/talk timed, timeout: 300, register: timed}
- {raw: /run/talk raw, register: raw}
- {script: /run/talk script}
- {script: /run/talk never creates=/run/talk}
- assert: {that: ["timed.stdout == 'first timed'", "raw.stdout_lines == ['first raw']"]}
END
  local flags name
  for flags in --connection=ssh --connection=local --become; do
    rm -f /run/seen/* said
    start_play --limit host0 --live "$flags"
    for name in one two timed raw script; do
      eventually grep -q -s -x -F "[host0] out: first $name" said
      touch "/run/seen/$name"
    done
    finish_play 0
    equal "$(sed -n 's/^\[host0\] err: last //p' said | xargs)" 'one two timed raw script'
    equal "$(grep --count '^\[host0\]' said)" 10
  done
}

test_live_shows_no_secret_and_no_control_character() {
  echo key >key
  variables "$("$drover" vault encrypt_string --vault-password-file key --name secret hunter2)"
  write_play <<'END'
- {command: echo unlogged, no_log: true}
- {raw: echo unlogged, no_log: true}
- shell: printf 'is {{ secret[:3] }}'; sleep 0.2; printf '{{ secret[3:] }}\033[2J\n'
- raw: printf 'or {{ secret[:3] }}'; sleep 0.2; printf '{{ secret[3:] }}'
END
  play 0 --live --vault-password-file key
  equal "$(grep '^\[host0\]' said)" '[host0] out: is ********\x1b[2J
[host0] out: or ********'
}

test_live_holds_no_command_up_for_a_slow_reader_and_loses_no_line() {
  install --directory --mode=777 /run/seen
  write_play 'become: true' <<<'- shell: seq -f %0999g 4000; touch /run/seen/all'
  "$drover" play -i "$FLEET/hosts" --limit host0 --live play.yml </dev/null |
    (eventually test -e /run/seen/all && sed -n 's/^\[host0\] out: //p') >lines
  cmp lines <(seq -f %0999g 4000)
}

test_a_profile_gives_each_wait_to_its_cause() {
  write_play <<'END'
- {name: program, command: sleep 0.3}
- {name: limited, command: sleep 0.3, timeout: 300}
- {name: raw, raw: sleep 0.3}
- {name: module, wait_for: {timeout: 1}}
- {name: pause, debug: {}, loop: [1, 2], loop_control: {pause: 0.3}}
END
  play 0 --profile --format json
  equal "$(event profile '.tasks | map(select(.split.host_tools >= 0.25).task) | sort')" \
    '["limited","program","raw"]'
  equal "$(event profile '.split | .native_modules >= 1 and .pauses >= 0.3 and .connecting > 0')" true
  equal "$(event profile '(.split | add) - .seconds | fabs < 0.001')" true

  write_play <<<'- ping:'
  play 0 --profile --limit host0,host1
  said '^ +[0-9.]+s +[0-9]+% round trips$'
  said '^Slowest hosts'
}

test_failures_are_grouped_by_cause() {
  write_play <<'END'
- {fail: {msg: overlooked}, ignore_errors: true}
- {block: [{fail: {msg: mended}}], rescue: [{debug: {}}]}
- {name: Hush, fail: {msg: private}, no_log: true, when: inventory_hostname == 'host0'}
- {name: Look, command: "cat /no/{{ inventory_hostname }}"}
END
  play 2 --limit all
  equal "$(sed '1,/^FAILURES BY CAUSE/d' said)" "2 hosts failed at [Look]
  cause, as on host1: non-zero return code, rc=1: cat: /no/host1: No such file or directory
  hosts: host1, host2
  task: $PWD/play.yml:7

1 host failed at [Hush]
  cause: no_log hides why
  hosts: host0
  task: $PWD/play.yml:6"

  play 4 --limit all --format json -e ansible_port=1
  equal "$(event recap '.failures | map([.status, .hosts])')" \
    '[["unreachable",["host1","host2"]],["failed",["host0"]]]'
}
