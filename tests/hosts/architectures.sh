# shellcheck shell=bash disable=SC2154,SC2016

other_machine() { if [[ $(uname -m) == aarch64 ]]; then echo x86_64; else echo aarch64; fi; }

# Where `./dev build` puts the programs for the other architecture.
other_programs() { realpath --canonicalize-missing "$here/../../build/release/libexec/drover/$(other_machine)"; }

require_emulation() {
  if [[ ! -e $(other_programs)/drover-agent ]]; then skip "nothing is built for $(other_machine)"; fi
  command -v "qemu-$(other_machine)" >/dev/null || skip "qemu-user is missing"
  "$support/emulated" "$(other_machine)" true || skip "a user namespace cannot have binary formats here"
}

# Gives $drover an installation of its own, in `installed`, with the programs for this host alone.
install_drover() {
  local built
  built=$(realpath "$(dirname "$drover")/..")
  mkdir -p installed/bin installed/libexec/drover
  touch installed/bin/drover
  mount --bind "$drover" installed/bin/drover
  ln -s "$built/libexec/drover/"{bridge,"$(uname -m)"} installed/libexec/drover/
  drover=$PWD/installed/bin/drover
}

# stand_in PROGRAM: for `host0_is`. Its shell text is the standard input.
stand_in() { cat <(echo '#!/bin/sh') - | install -D --mode=755 /dev/stdin "/run/stand-ins/$1"; }

# host0_is SYSTEM MACHINE [LAUNCHER...]: host0 gets an sshd of its own, under which `uname` says so
# to every user, and the other stand-ins hold. A system other than Linux has BusyBox's shell and no /proc.
host0_is() {
  command -v busybox >/dev/null || skip "busybox is missing"
  stand_in uname <<END
case \$1 in -sm) echo '$1 $2' ;; -m) echo '$2' ;; *) echo '$1' ;; esac
END
  cat >start-sshd <<'END'
for program in /run/stand-ins/*; do mount --bind "$program" "$(command -v "${program##*/}")"; done
if [ "$1" != Linux ]; then mount --bind "$(command -v busybox)" /bin/sh && mount -t tmpfs tmpfs /proc; fi
exec /usr/sbin/sshd -f "$FLEET/sshd_config" -p 2200 -E "$PWD/2200.log" -o "PidFile=$PWD/2200.pid"
END
  "${@:3}" unshare --mount bash -e start-sshd "$1"
  eventually test -s 2200.pid
  sed -i 's/^host0 /&ansible_port=2200 /' "$FLEET/hosts"
}

test_each_host_runs_the_helper_and_the_agent_of_its_architecture() {
  require_emulation
  install_drover
  ln -s "$(other_programs)" installed/libexec/drover/
  host0_is Linux "$(other_machine)" "$support/emulated" "$(other_machine)"

  { seq 100000 && printf 'caf\xc3\xa9 \xff\n'; } >numbers
  tar --create --xz --file=numbers.tar.xz numbers
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out /run/certificate.pem 2>/dev/null
  openssl s_server -quiet -accept 127.0.0.1:8443 -cert /run/certificate.pem -key key.pem -WWW &
  write_play <<'END'
- setup:
- {file: {path: "{{ root }}", state: directory}}
- {copy: {content: "{{ ansible_facts.architecture }}", dest: "{{ root }}/machine"}, become: true}
- {lineinfile: {path: "{{ root }}/menu", line: "café au lait", regexp: "^café", create: true}}
- {shell: id -un; exit 3, become: true, become_user: app, register: app, failed_when: app.rc != 3}
- {stat: {path: "{{ playbook_dir }}/play.yml"}, register: closed, failed_when: "'denied' not in closed.msg"}
- {command: sleep 7003, timeout: 1, register: late, ignore_errors: true}
- {command: echo done, async: 60, poll: 1, register: job}
- {wait_for: {port: 8443}}
- uri: {url: "https://127.0.0.1:8443/numbers.tar.xz", dest: "{{ root }}/got.tar.xz", ca_path: /run/certificate.pem}
- {uri: {url: "https://127.0.0.1:8443/numbers"}, register: doubted, failed_when: "'certificate' not in doubted.msg | lower"}
- {unarchive: {src: "{{ root }}/got.tar.xz", dest: "{{ root }}", remote_src: true}}
- assert: {that: "[app.stdout, job.stdout, late.timedout.period] == ['app', 'done', 1]"}
END
  DROVER_PYTHON=/no/python3 play 0 --limit host0,host1

  # The fact comes from the system call, which only the emulator answers so.
  local home=$FLEET/home/fleet program
  equal "$(<"$home/host0/machine") $(<"$home/host1/machine")" "$(other_machine) $(uname -m)"
  equal "$(<"$home/host0/menu")" "café au lait"
  cmp numbers "$home/host0/numbers"
  for program in drover-helper drover-agent; do
    cmp "$(other_programs)/$program" "$home"/.ansible/host0/.drover-*/$program-*
  done
  eventually running 0 '^sleep 7003'
}

test_the_agent_of_another_architecture_runs_a_units_hooks() {
  require_emulation
  install_drover
  # The provider's machines are this host, so they take the agent from this host's folder.
  ln -sfn "$(other_programs)" "installed/libexec/drover/$(uname -m)"
  mkdir -p twin/hooks
  printf '%s\n' 'name: twin' 'summary: Greets' 'description: Greets' 'peers: {twins: {interface: twin}}' >twin/metadata.yaml
  echo 'options: {greeting: {type: string, default: hello}}' >twin/config.yaml
  install --mode=755 /dev/stdin twin/hooks/twins-relation-joined <<'END'
#!/bin/sh -e
relation-set said="$(config-get greeting) from $JUJU_UNIT_NAME"
END
  install --mode=755 /dev/stdin twin/hooks/twins-relation-changed <<'END'
#!/bin/sh -e
status-set active "$(basename "$(readlink "/proc/$PPID/exe")") heard $(relation-get said)"
END
  echo 'applications: {twin: {charm: ./twin, num_units: 2, options: {greeting: grüß}}}' >bundle.yaml
  DROVER_HOME=$PWD/state "$support/emulated" "$(other_machine)" bash -e -s "$drover" >said 2>&1 <<'END' || fail "$(cat said)"
"$1" up bundle.yaml --provider plain </dev/null
"$1" status
"$1" kill-controller --no-prompt
END
  cat said
  refuse_sanitizer_reports said
  said "twin/0.* active .*qemu-$(other_machine) heard grüß from twin/1"
  said "twin/1.* active .*qemu-$(other_machine) heard grüß from twin/0"
}

test_a_host_whose_programs_were_not_built_is_told_how_to_build_them() {
  install_drover
  host0_is Linux "$(other_machine)"
  play 4 --limit host0,host1
  said "the host is Linux $(other_machine), and .*/$(other_machine)/drover-helper is missing"
  said '`./dev build` builds it'
  said 'host1 +: ok=1 '
}

test_a_host_with_no_helper_needs_ansible_for_all_but_raw_and_script() {
  host0_is Darwin arm64
  /usr/bin/python3 -m venv --without-pip bare
  echo 'echo "hello $1"' >greet.sh
  write_play <<'END'
- wait_for_connection:
- {raw: uname -sm, register: raw}
- {script: {cmd: greet.sh you, executable: /bin/sh}, register: script, become: true}
- assert: {that: "raw.stdout_lines + script.stdout_lines == ['Darwin arm64', 'hello you']"}
- ping:
END
  DROVER_PYTHON=$PWD/bare/bin/python3 play 2
  said 'ok=4 .*unreachable=0 +failed=1 '
  said "drover has no helper for Darwin arm64, so 'ping' needs Ansible"
  said 'install ansible-core 2.14 to 2.20'
}

test_an_interrupt_stops_a_module_on_a_system_with_no_proc() {
  use_reference_ansible
  stand_in ps <<<'kill -0 "$2"' # The real one needs /proc.
  host0_is FreeBSD amd64
  write_play <<<'- command: sleep 7004'
  start_play --limit host0
  eventually running 1 '^sleep 7004'
  kill -INT "$playing"
  finish_play 99
  eventually running 0 '^sleep 7004'
}

test_files_reach_another_system_through_ansibles_own_actions() {
  use_reference_ansible 'colour: green' 'ansible_user: admin' 'ansible_become_password: "{{ password }}"'
  host0_is FreeBSD amd64
  # A login shell that talks, as csh and bash do if their start-up files say so.
  install --mode=755 /dev/stdin /run/chatty <<<$'#!/bin/sh\necho welcome; exec /bin/sh "$@"'
  sed '/^admin:/s|/bin/sh$|/run/chatty|' /etc/passwd >passwd && cat passwd >/etc/passwd

  mkdir --mode=777 /run/files
  head --bytes=17000000 /dev/urandom >large
  echo '{{ inventory_hostname }} is {{ colour }}' >page.j2
  write_play <<'END'
- {copy: {src: large, dest: "/run/files/it's $large"}}
- {fetch: {src: "/run/files/it's $large", dest: back, flat: true}}
- {template: {src: page.j2, dest: /run/files/page, mode: "0600"}, become: true, become_user: app}
- {fetch: {src: /run/files/page, dest: page, flat: true}, become: true}
END
  play 0
  cmp large back
  equal "$(<page) $(stat --format=%U /run/files/page)" "host0 is green app"
  equal "$(grep --count 'host0 is slower: drover has no helper for FreeBSD amd64' said)" 1
  equal "$(find "$FLEET/home/admin/.ansible" -type f)" ""

  write_play <<<'- {ping: {}, become: true}'
  play 2 -e ansible_become_password=wrong
  said 'Incorrect sudo password'
}

test_modules_for_another_architecture_go_through_the_bridge() {
  use_reference_ansible
  host0_is Linux riscv64
  write_whoami_module
  write_play <<'END'
- {gather_facts: {gather_subset: "!all,!min,user"}}
- shell: echo {{ item }} $WORD $0
  loop: [a, b]
  environment: {WORD: "it's\nso"}
  vars: {ansible_shell_executable: /bin/bash}
  register: looped
- {command: id -un, async: 60, poll: 1, become: true, register: job}
- {package: {use: whoami}, module_defaults: {whoami: {name: usual}}, register: package}
- assert:
    that:
      - ansible_facts.user_id == 'fleet'
      - looped.results | map(attribute='stdout') | list == ["a it's so /bin/bash", "b it's so /bin/bash"]
      - job.stdout == 'root'
      - package.given == 'usual'
END
  play 0 --limit host0,host1
  said 'host0 is slower: drover has no helper for Linux riscv64'
  equal "$(grep --count WARNING said) $(logins)" "1 1"

  write_play <<<'- ping:'
  play 2 -e ansible_python_interpreter=/no/python3
  said "'ping' needs Python on the host, since drover has no helper for Linux riscv64"
}
