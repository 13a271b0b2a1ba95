# shellcheck shell=bash disable=SC2154

cached_agents() { find "$FLEET/home" -name 'drover-agent-*' -printf '%u %i %m\n'; }

test_the_agent_is_sent_only_when_needed() {
  mkdir --mode=777 /run/unpacked
  seq 100000 >numbers
  tar --create --gzip --file=large.tar.gz numbers
  tar --extract --file=large.tar.gz --directory=/run/unpacked
  write_play <<'END'
- ping:
- {get_url: {url: "file:///run/unpacked/numbers", dest: /run/unpacked/copy}, when: false}
- {unarchive: {src: missing.tar, dest: /run/unpacked, creates: /run/unpacked/numbers}}
- {unarchive: {src: large.tar.gz, dest: /run/unpacked}, become: true}
END
  play 0
  said 'ok=2 +changed=0 '
  equal "$(cached_agents)" ""

  # Root runs the copy of the user who logs in, and a loop is one request.
  rm /run/unpacked/numbers
  write_play <<'END'
- {unarchive: {src: large.tar.gz, dest: /run/unpacked}}
- get_url: {url: "file:///run/unpacked/numbers", dest: "/run/unpacked/{{ item }}"}
  loop: [one, two]
  become: true
- {get_url: {url: "file:///run/unpacked/numbers", dest: /run/unpacked/job}, async: 60, poll: 1}
END
  play 0 --live --profile
  equal "$(cd /run/unpacked && stat --format=%U numbers one two job | xargs)" "fleet root root fleet"
  local first
  first=$(cached_agents)
  [[ $first =~ ^fleet\ [0-9]+\ 700$ ]] || fail "the agent is not cached once: $first"
  play 0
  said 'ok=3 +changed=0 '
  equal "$(cached_agents)" "$first"
  eventually running 0 drover-agent-
}

test_a_host_with_no_room_for_the_agent_fails_only_that_task() {
  local helper_size
  helper_size=$(stat --format=%s "$(dirname "$drover")/../libexec/drover/$(uname -m)/drover-helper")
  mount -t tmpfs -o "uid=60123,size=$((helper_size + 65536))" tmpfs "$FLEET/home/fleet"
  write_play <<'END'
- {get_url: {url: "file://{{ playbook_dir }}/play.yml", dest: ~/copy}, ignore_errors: true}
- ping:
END
  play 0
  said 'cannot start drover-agent'
  said 'unreachable=0 .*ignored=1'
  equal "$(cached_agents)" ""
}

test_the_agent_follows_another_user_and_a_new_connection() {
  mkdir --mode=777 /run/copies
  echo hello >/run/copies/source
  write_play 'become: true' 'become_user: app' <<'END'
- get_url: {url: "file:///run/copies/source", dest: "/run/copies/{{ ansible_connection }}-1"}
- meta: reset_connection
- get_url: {url: "file:///run/copies/source", dest: "/run/copies/{{ ansible_connection }}-2"}
END
  play 0 -e ansible_connection=ssh
  play 0 -e ansible_connection=local -e ansible_become=false
  equal "$(stat --format=%U /run/copies/{ssh,local}-{1,2} | xargs)" "app app root root"
}
