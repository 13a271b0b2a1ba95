# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# Reaching a host over WinRM, its facts, and what is refused there.

test_each_way_of_logging_in() {
  write_play <<END
- win_ping:
- ansible.windows.win_ping: {data: "2020-01-02T03:04:05Z"}
  register: dated
  vars: {ansible_winrm_transport: [credssp, ntlm], ansible_winrm_connection_timeout: 60}
- win_ping:
  vars: {ansible_winrm_scheme: http, ansible_winrm_port: $WINRM_HTTP_PORT}
- win_ping:
  vars:
    ansible_winrm_scheme: http
    ansible_winrm_port: $WINRM_STRICT_PORT
    ansible_winrm_transport: ntlm
    ansible_winrm_message_encryption: always
- wait_for_connection: {connect_timeout: 60}
  vars: {ansible_winrm_server_cert_validation: ignore}
- meta: reset_connection
- win_ping:
- assert: {that: "dated.ping == '2020-01-02T03:04:05Z'"}
END
  play 0
  equal "$(requests Create) $(requests Delete)" '6 6'
}

test_a_host_that_cannot_be_reached_says_why() {
  write_play <<<'- win_ping:'
  play 4 -e ansible_password=mistaken
  said 'UNREACHABLE.*password'
  if grep -q mistaken said; then fail "the password was shown"; fi
  play 4 -e '{ansible_winrm_ca_trust_path: null}'
  said 'UNREACHABLE.*certificate'
  said 'ansible_winrm_ca_trust_path'
  play 4 -e ansible_winrm_path=/other
  said 'UNREACHABLE.*404'
  play 4 -e "ansible_port=$WINRM_HTTP_PORT"
  said 'UNREACHABLE.*127.0.0.1'
  equal "$(requests Command)" 0
}

test_a_variable_that_is_not_honoured_is_refused() {
  local given
  write_play <<<'- win_ping:'
  for given in ansible_winrm_cert_pem=a.pem ansible_winrm_transport=credssp \
    ansible_winrm_message_encryption=always ansible_winrm_scheme=ftp ansible_shell_type=cmd \
    ansible_winrm_server_cert_validation=no ansible_winrm_read_timeout_sec=0; do
    play 2 -e "$given"
    said "${given%=*}"
  done
  play 2 -e ansible_winrm_trasnport=ntlm
  said "did you mean 'ansible_winrm_transport'"
  play 2 -e ansible_user=me@EXAMPLE.TEST
  said 'run kinit'
  equal "$(requests Create)" 0
}

test_what_cannot_run_there_is_refused_by_name() {
  write_play 'ignore_errors: true' <<'END'
- {win_ping: , become: true}
- {win_shell: dir, async: 10}
- copy: {content: a, dest: b}
- apt: {name: a}
- ansible.windows.win_service: {name: a}
- win_cpoy: {}
- expect: {command: a, responses: {}}
- win_file: {path: a, mode: "0600"}
- win_file: {path: "", state: absent}
- raw: dir executable=cmd
- setup: {fact_path: a}
- {win_stat: {path: a}, vars: {ansible_connection: local}}
END
  play 0
  said "'become' is not supported over WinRM"
  said "'async' is not supported over WinRM"
  said "use 'win_copy'"
  said "cannot run 'apt' on Windows"
  said "cannot run 'ansible.windows.win_service' on Windows"
  said "did you mean 'win_copy'"
  said "cannot run 'expect' on Windows"
  said 'Unsupported parameters for \(win_file\) module: mode'
  said "'path' is empty"
  said "'raw' takes no 'executable'"
  said "without 'fact_path'"
  said "'win_stat' runs only over WinRM"
  said 'ignored=12'
  equal "$(requests Create)" 0
}

test_facts_and_delegation() {
  write_play 'gather_facts: true' <<'END'
- assert:
    that:
      - ansible_os_family == 'Windows'
      - ansible_facts.distribution == 'Microsoft Windows Server 2022 Standard'
      - ansible_os_product_type == 'server'
      - ansible_windows_domain_role == 'Stand-alone server'
      - ansible_bios_date == '03/04/2020'
      - "[ansible_memtotal_mb, ansible_processor_count, ansible_processor_threads_per_core] == [4096, 2, 2]"
      - ansible_uptime_seconds >= 3600
      - ansible_date_time.iso8601 is match('\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$')
      - ansible_env.PATH and ansible_hostname and ansible_powershell_version >= 5
- ansible.windows.setup: {gather_subset: '!hardware,!env'}
  environment: {WMI_IS_DENIED: "1"}
  register: limited
- assert:
    that:
      - limited.ansible_facts.ansible_os_family == 'Windows'
      - "'ansible_env' not in limited.ansible_facts"
      - "limited.warnings == ['these facts are incomplete: distribution, platform, windows_domain: Access denied']"
END
  cat >>play.yml <<'END'
- hosts: one,two
  tasks:
    - win_ping: {data: "{{ inventory_hostname }}"}
      delegate_to: win
      register: answer
    - assert: {that: answer.ping == inventory_hostname}
END
  play 0 -i one,two
  said 'two +: ok=2'
}

test_check_knows_the_modules() {
  mkdir templates
  echo '{{ unclosed' >templates/broken.j2
  write_play <<'END'
- ansible.windows.win_shell: dir
- win_stat: {path: a, get_chekcsum: false}
- win_file: {path: a, state: link}
- win_copy: {src: missing.txt, dest: a}
- win_template: {src: broken.j2, dest: a}
- win_service: {name: a}
END
  if "$drover" check -i hosts.yml play.yml >said 2>&1; then fail "it found no error"; fi
  cat said
  said "did you mean 'get_checksum'"
  said 'must be one of: absent, directory, file, touch'
  said "'missing.txt' was not found"
  said 'broken.j2:'
  said "WARNING drover cannot run 'win_service' on Windows"
  said 'native: 5 of 6 tasks'
}
