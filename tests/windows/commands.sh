# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# Running programs. The stand-in has Linux's, and .NET takes a command line apart as Windows does.

test_win_command() {
  touch "$disk/there [1].txt"
  write_play <<'END'
- win_command: printf "%s|" a "b c" C:\new\temp $HOME
  register: free
- ansible.windows.win_command:
  args: "{{ item.given }}"
  environment: "{{ item.environment | default({}) }}"
  loop:
    - given: {argv: [printf, '%s|', "{{ hostile }}", '', 'a b\', 'x\"y', 3]}
    - given: {cmd: cat, stdin: "{{ hostile }}"}
    - given: {cmd: printenv WORD}
      environment: {WORD: "{{ hostile }}"}
    - given: {cmd: printenv WORD}
    - given: {cmd: ls, chdir: "{{ disk }}"}
    - given: {cmd: 'sh -c "echo bad >&2; exit 7"'}
    - given: {cmd: no-such-program}
    - given: {cmd: 'printf \351', output_encoding_override: iso-8859-1}
    - given: {cmd: "true", stdin: "{{ 'x' * 300000 }}"}
    - given: {cmd: ls, chdir: '{{ disk }}\missing'}
    - given: {cmd: "false", creates: '{{ disk }}\there [1].txt'}
    - given: {cmd: "false", creates: '{{ disk }}\th*.txt'}
    - given: {cmd: "false", removes: '{{ disk }}\missing'}
  register: all
  ignore_errors: true
  no_log: true
- win_command: "false"
  check_mode: true
  register: checked
- vars: {r: "{{ all.results }}"}
  assert:
    that:
      - free.stdout.split('|') == ['a', 'b c', 'C:\\new\\temp', '$HOME', '']
      - free is changed and free.rc == 0 and free.cmd.startswith('printf "')
      - free.delta is match('0:\d\d:\d\d\.\d{6}$') and free.start <= free.end
      - r[0].stdout.split('|')[:-1] == r[0].item.given.argv[2:] | map('string') | list
      - r[1].stdout_lines == [hostile] and r[2].stdout_lines == [hostile]
      - r[3].rc == 1
      - r[4].stdout_lines == ['there [1].txt']
      - r[5] is failed and r[5].rc == 7 and r[5].stderr_lines == ['bad']
      - r[6] is failed and r[6] is not changed and r[6].rc == 2 and 'no-such-program' in r[6].msg
      - r[7].stdout == 'é'
      - r[8] is succeeded
      - r[9] is failed and 'no such folder' in r[9].msg
      - r[10:] | select('skipped') | list | length == 3
      - checked is skipped
END
  play 0
  equal "$(requests Command)" 2
}

test_win_shell() {
  write_play <<'END'
- win_shell: |
    # "A comment"
    $text = [Console]::In.ReadLine()
    "$text|$env:WORD"
    Write-Error 'it went wrong'
    exit 3
  args: {stdin: "{{ hostile }}", no_profile: true}
  environment: {WORD: "{{ hostile }}"}
  register: full
  failed_when: full.rc != 3
- win_shell: echo one&& echo two
  args: {executable: cmd}
  register: other
- win_shell: "{{ '#' * 40000 }}"
  register: long
  ignore_errors: true
- assert:
    that:
      - full.stdout_lines == [hostile ~ '|' ~ hostile]
      - "'it went wrong' in full.stderr and 'CLIXML' not in full.stderr"
      - other.stdout_lines == ['one', 'two']
      - "'Windows allows 32766' in long.msg"
END
  play 0 --live
  said '\[win\] out: two'
}

test_a_command_is_stopped_at_its_timeout() {
  mkfifo "$disk/pipe"
  write_play <<END
- win_command: cat $disk/pipe
  timeout: 3
END
  play 2
  said 'Timed out after 3 second'
  equal "$(requests Signal) $(requests Delete)" '1 1'
}

test_raw_and_script() {
  mkdir files
  # shellcheck disable=SC2016
  printf '%s\r\n' 'param($First, $Second)' '"é|$First|$Second|$env:WORD|$(Split-Path -Leaf $PWD)"' 'exit 5' \
    >"files/it's [a] script.ps1"
  echo 'echo "from sh"' >files/other.sh
  write_play <<'END'
- raw: Write-Output (6 * 7); exit 4
  register: raw
  failed_when: raw.rc != 4
- script: '"it''s [a] script.ps1" -Second "b c" a'
  args: {chdir: "{{ disk }}"}
  environment: {WORD: "{{ hostile }}"}
  vars: {ansible_remote_tmp: '{{ disk }}\tmp'}
  register: script
  failed_when: script.rc != 5
- script: {cmd: other.sh, executable: sh}
  register: other
- script: {cmd: other.sh, creates: "{{ disk }}"}
  register: done
- script: {cmd: other.sh, removes: "{{ disk }}"}
  check_mode: true
  register: checked
- assert:
    that:
      - raw.stdout_lines == ['42']
      - script.stdout_lines == ['é|a|b c|' ~ hostile ~ '|disk']
      - other.stdout_lines == ['from sh'] and other is changed
      - done is skipped
      - checked is changed and checked.rc is undefined
END
  play 0
  equal "$(ls -A "$disk/tmp")" ''
}
