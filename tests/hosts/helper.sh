# shellcheck shell=bash disable=SC2154

cached_helpers() { find "$@" -name 'drover-helper-*' -printf '%p %i %m\n'; }

# Leaves the hosts no folder that allows execution but /var/tmp, which is then their own.
forbid_execution() {
  # The programs may be in a folder that is about to be covered.
  mkdir built
  mount --bind "$(dirname "$drover")/.." built
  drover=$PWD/built/bin/drover
  mount -t tmpfs -o noexec,uid=60123 tmpfs "$FLEET/home/fleet"
  mount -t tmpfs -o noexec tmpfs /tmp
  mount -t tmpfs -o noexec tmpfs /dev/shm
  mount -t tmpfs tmpfs /var/tmp
}

test_the_helper_is_sent_once() {
  play 0
  local first
  first=$(cached_helpers "$FLEET/home")
  [[ $first == *' 700' ]] || fail "the helper is not cached: $first"
  play 0
  equal "$(cached_helpers "$FLEET/home")" "$first"
}

test_a_shared_remote_tmp_gets_a_folder_for_each_user() {
  mkdir --mode=1777 /run/shared
  variables 'ansible_remote_tmp: /run/shared'
  play 0 -e ansible_user=root
  play 0
  equal "$(find /run/shared -mindepth 1 -maxdepth 1 -printf '%u %m\n' | sort)" $'fleet 700\nroot 700'
}

test_a_home_that_allows_no_execution() {
  forbid_execution
  play 0
  equal "$(cached_helpers "$FLEET/home" /tmp)" ""
  cached_helpers /var/tmp | grep .drover-60123
}

test_raw_and_script_need_no_helper() {
  forbid_execution
  mount -o remount,noexec /var/tmp
  play 4
  said 'none of these folders can be written and allows execution'

  cat >greet.sh <<'END'
echo "hello $1"
END
  write_play <<'END'
- {raw: printf out; printf err >&2; exit 255, register: raw, ignore_errors: true}
- {script: {cmd: greet.sh 'you two', executable: /bin/sh}, register: script}
- assert:
    that:
      - "[raw.rc, raw.stdout, raw.stderr] == [255, 'out', 'err']"
      - script.stdout_lines == ['hello you two']
END
  play 0
}

test_raw_ends_though_its_child_holds_the_output() {
  write_play <<'END'
- {raw: sleep 700 & echo started, register: raw, failed_when: "raw.stdout != 'started\n'"}
END
  play 0
  play 0 -c local
  eventually running 2 '^sleep 700'
}

test_a_host_with_no_python() {
  local python
  for python in /usr/bin/python* /usr/local/bin/python*; do
    if [[ -f $python ]]; then mount --bind /dev/null "$python"; fi
  done
  if ssh -F "$FLEET/ssh_config" 127.1.0.1 python3 -V; then fail "the host has Python"; fi
  start_play_of_the_benchmark
  finish_play 0
  said 'host2 +: ok=[0-9]+ +changed=10 '
  start_play_of_the_benchmark
  finish_play 0
  said 'host2 +: ok=[0-9]+ +changed=0 '
}

start_play_of_the_benchmark() {
  echo "- import_playbook: $support/../../bench/playbooks/site.yml" >play.yml
  start_play
}

test_a_large_file_goes_both_ways() {
  # Past a whole number of chunks, and exactly at one.
  head --bytes=40000001 /dev/urandom >large
  head --bytes=$((512 * 1024)) /dev/urandom >even
  write_play <<'END'
- {copy: {src: "{{ item }}", dest: "~/{{ item }}"}, loop: [large, even]}
- {fetch: {src: "~/{{ item }}", dest: back/, flat: true}, loop: [large, even]}
- {command: find .ansible -type f -not -name drover-helper-*, register: left, failed_when: left.stdout != ''}
END
  play 0
  cmp large back/large
  cmp even back/even
  play 0
  said 'host0 +: ok=3 +changed=1 '
}

test_a_huge_file_is_installed_like_any_other() {
  head --bytes=34000000 /dev/urandom >huge
  tr a b <huge >same_size
  write_play <<END
- copy: {content: old, dest: ~/file, mode: "0640"}
- {copy: {src: huge, dest: ~/file, backup: true}, register: first}
- assert:
    that:
      - first is changed and first.mode == '0640' and lookup('file', first.backup_file) == 'old'
      - first.checksum == '$(sha1sum <huge | cut -d' ' -f1)' and first.md5sum == '$(md5sum <huge | cut -d' ' -f1)'
- {copy: {src: huge, dest: ~/file}, register: again, failed_when: again is changed}
- {copy: {src: same_size, dest: ~/file}, register: other, failed_when: other is not changed}
- {copy: {src: huge, dest: ~/refused, validate: "false %s"}, register: invalid, failed_when: invalid.exit_status != 1}
- {copy: {src: huge, dest: ~/refused, owner: root}, register: denied, failed_when: "'chown' not in denied.msg"}
- {copy: {src: huge, dest: ~/refused}, check_mode: true}
- copy: {src: huge, dest: ~/new/, mode: "0755"}
- {command: find . -type f -name '.drover-*' -o -name refused, register: left, failed_when: left.stdout != ''}
END
  play 0
  cmp same_size "$FLEET/home/fleet/file"
  cmp huge "$FLEET/home/fleet/new/huge"
}

test_a_large_tree_is_mended_wherever_it_differs() {
  mkdir -p tree/{a,b}
  for number in {1..300}; do echo "$number" | tee "tree/a/$number" >"tree/b/$number"; done
  chmod 600 tree/b/7
  write_play <<'END'
- copy: {src: tree, dest: ~/, mode: preserve}
END
  local copy=$FLEET/home/fleet/tree harm
  play 0
  for harm in "chmod 644 b/7" "rm a/1" "ln -sf 2 b/299" "cp b/3 b/300"; do
    play 0
    said 'host0 +: ok=1 +changed=0 '
    (cd "$copy" && $harm)
    play 0 --check
    said 'host0 +: ok=1 +changed=1 '
    play 0
    said 'host0 +: ok=1 +changed=1 '
    diff --recursive --no-dereference tree "$copy"
    [[ $(stat --format=%a "$copy/b/7") == 600 ]]
  done
}

test_a_converged_run_takes_a_round_trip_a_task() {
  start_play_of_the_benchmark
  finish_play 0
  ROUND_TRIPS=$PWD/trips play 0 -e "ansible_ssh_executable=$support/../../bench/playbooks/counting_ssh.py"
  local tasks
  tasks=$(grep --count '^TASK' said)
  if (($(<trips) > tasks + 3 || $(<trips) == 0)); then fail "$(<trips) round trips for $tasks tasks"; fi
}
