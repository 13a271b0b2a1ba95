# shellcheck shell=bash disable=SC2154,SC2016

# The bridge then uses the Ansible that the other tests compare with.
use_reference_ansible() {
  local program
  program=$(command -v "${REFERENCE_ANSIBLE:-ansible-playbook}") || skip "Ansible is missing"
  PATH=$(dirname "$program"):$PATH
  variables 'ansible_python_interpreter: /usr/bin/python3' "$@"
}

# plugin PATH: its source is the standard input.
plugin() { install -D --mode=644 /dev/stdin "$1"; }

write_whoami_module() {
  plugin library/whoami.py <<'END'
import getpass
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"name": {}, "state": {}}, supports_check_mode=True)
module.exit_json(user=getpass.getuser(), checking=module.check_mode, given=module.params["name"])
END
}

test_a_native_play_starts_no_python() {
  printf '#!/bin/sh\ntouch %s/started\n' "$PWD" | install --mode=755 /dev/stdin python
  write_whoami_module
  write_play <<<'- {command: "echo {{ lookup(\"env\", \"HOME\") | basename }}"}'
  DROVER_PYTHON=$PWD/python play 0
  write_play <<<$'- {whoami: {}, when: false}\n- {whoami: {}, tags: never}'
  DROVER_PYTHON=$PWD/python play 0
  test ! -e started
  write_play <<<'- whoami:'
  DROVER_PYTHON=$PWD/python play 2
  test -e started
}

test_python_starts_beside_the_tasks_before_its_first() {
  printf '#!/bin/sh\ntouch %s/started\n' "$PWD" | install --mode=755 /dev/stdin python
  write_play <<END
- {wait_for: {path: $PWD/started, timeout: 60}, delegate_to: localhost, become: false}
- demo.shop.till:
END
  DROVER_PYTHON=$PWD/python play 2
  said "no module 'demo.shop.till'"
}

test_a_profile_gives_python_the_time_of_its_plugins() {
  use_reference_ansible
  plugin filter_plugins/slow.py <<'END'
import time

class FilterModule:
    def filters(self):
        return {"slow": time.sleep}
END
  plugin action_plugins/slow.py <<'END'
import time
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        time.sleep(1)
        return {}
END
  write_play <<'END'
- {name: filter, debug: {msg: "{{ 1 | slow }}"}}
- {name: action, slow: {}}
- {name: native, ping: {}}
END
  play 0 --profile --format json
  equal "$(event profile '.tasks | map(select(.split.python >= 1).task) | sort')" '["action","filter"]'
  equal "$(event profile '(.split | add) - .seconds | fabs < 0.001')" true
}

test_without_ansible_the_error_names_the_plugin_and_what_to_install() {
  /usr/bin/python3 -m venv --without-pip bare
  export DROVER_PYTHON=$PWD/bare/bin/python3
  local use
  for use in '{demo.shop.till: {}}' "{debug: {msg: \"{{ 1 | demo.shop.till }}\"}}" \
    "{debug: {msg: \"{{ 1 is demo.shop.till }}\"}}" "{debug: {msg: \"{{ q('demo.shop.till') }}\"}}"; do
    write_play <<<"- $use"
    play 2
    said "[Nn]o [a-z]+ .*'demo.shop.till'"
    said 'bare/bin/python3 has no Ansible; install ansible-core 2.14 to 2.20'
    said 'ansible-galaxy collection install demo.shop'
  done
}

test_a_missing_collection_is_named() {
  use_reference_ansible
  write_play <<<'- demo.absent.till:'
  play 2
  said 'run `ansible-galaxy collection install demo.absent`'
}

test_a_python_module_runs_as_any_user_over_the_one_connection() {
  use_reference_ansible
  write_whoami_module
  write_play <<'END'
- {whoami: {}, register: plain}
- {whoami: {}, become: true, check_mode: true, register: root}
- {whoami: {name: "it's $(id) `id`"}, become: true, become_user: app, register: app}
- assert:
    that:
      - "[plain.user, root.user, app.user] == ['fleet', 'root', 'app']"
      - root.checking and not plain.checking
      - app.given == "it's $(id) `id`"
END
  play 0
  equal "$(logins)" 1
}

test_a_host_without_python_is_told_why_it_needs_one() {
  use_reference_ansible
  write_whoami_module
  write_play <<<'- whoami:'
  play 2 -e ansible_python_interpreter=/no/python3
  said "'whoami' needs Python on the host, since it is not built into drover"
}

test_a_native_module_leaves_each_item_of_a_loop_to_python() {
  use_reference_ansible
  write_whoami_module
  write_play <<'END'
- {package: {name: "{{ item }}", use: whoami}, loop: [a, b, c], when: item != 'b', register: looped}
- {package: {use: whoami}, module_defaults: {whoami: {name: usual}}, register: defaulted}
- assert:
    that:
      - looped.results | map(attribute='given', default='') | list == ['a', '', 'c']
      - defaulted.given == 'usual'
END
  play 0
}

test_a_plugin_that_fails_or_crashes_costs_only_its_task() {
  use_reference_ansible
  plugin filter_plugins/faulty.py <<'END'
import os


class FilterModule:
    def filters(self):
        return {"crash": os._exit, "invert": lambda number: 1 / number}
END
  write_play <<'END'
- {debug: {msg: "{{ 1 | crash }}"}, ignore_errors: true}
- {debug: {msg: "{{ 0 | invert }}"}, ignore_errors: true}
- assert: {that: 2 | invert == 0.5}
END
  play 0
  said "the Python process for Ansible's plugins has ended"
  said 'ZeroDivisionError.*filter_plugins/faulty.py:6'
}

test_a_sound_plugin_warns_of_nothing() {
  use_reference_ansible
  plugin filter_plugins/sound.py <<'END'
class FilterModule:
    def filters(self):
        return {"same": lambda value: value}
END
  write_play <<<'- assert: {that: 1 | same == 1}'
  play 0
  equal "$(grep WARNING said)" ""
}

test_an_empty_choice_of_python_is_none() {
  use_reference_ansible
  write_whoami_module
  write_play <<<'- whoami:'
  DROVER_PYTHON="" play 0
}

test_a_timeout_stops_a_python_action_and_what_it_started() {
  use_reference_ansible
  plugin action_plugins/linger.py <<'END'
import subprocess
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        subprocess.run(["sleep", "7001"])
END
  write_play <<<'- {linger: {}, timeout: 2}'
  play 2
  said 'Timed out after 2 second'
  eventually running 0 '^sleep 7001'
}

test_what_a_plugin_reads_from_a_vault_is_masked() {
  echo key >key
  use_reference_ansible "$("$drover" vault encrypt_string --vault-password-file key --name secret hunter2)"
  echo swordfish | "$drover" vault encrypt --vault-password-file key --output sealed
  plugin lookup_plugins/unseal.py <<'END'
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        with open(self._loader.get_real_file(terms[0])) as opened:
            found = [opened.read().strip(), str(variables["secret"])]
        self._display.warning("read " + " ".join(found))
        return found
END
  write_play <<'END'
- set_fact: {found: "{{ query('unseal', 'sealed') }}"}
- assert: {that: "found | map('reverse') | list == ['hsifdrows', '2retnuh']"}
- debug: {var: found}
END
  play 0 --vault-password-file key
  said 'read \*{8} \*{8}'
  if grep -E 'hunter2|swordfish' said; then fail "a secret was shown"; fi
}

test_an_inventory_plugin_builds_on_earlier_sources() {
  use_reference_ansible
  printf '%s\n' 'web1 tier=front' 'db1 tier=back size=2' >static
  cat >grouped.yml <<'END'
plugin: ansible.builtin.constructed
keyed_groups: [{key: tier, prefix: tier}]
compose: {double: size * 2}
END
  local view='[.tier_front.hosts, .tier_back.hosts, (._meta.hostvars.db1.double | tostring)]'
  equal "$("$drover" inventory -i static -i grouped.yml --list | jq -c "$view")" '[["web1"],["db1"],"4"]'
}

test_python_connections_and_strategies_are_refused_before_any_change() {
  local keyword
  for keyword in 'connection: community.docker.docker' 'connection: someone.other.local' 'strategy: debug'; do
    write_play <<<'- ping:'
    printf -- '- {hosts: all, %s, tasks: [ping: {}]}\n' "$keyword" >>play.yml
    start_play --limit host0
    if wait "$playing"; then fail "it ran with $keyword"; fi
    said "'${keyword#*: }'"
    equal "$(logins)" 0
  done
  write_play 'strategy: mitogen_free' <<<'- ping:'
  play 0
}

# The corpus compares this play with the newest Ansible. Debian 12's is the oldest that drover takes.
test_the_distributions_ansible_serves_the_bridge_too() {
  use_reference_ansible
  /usr/bin/python3 -c 'import ansible' || skip "the distribution's ansible-core is missing"
  local run=("$drover" play -i "$FLEET/hosts" -e @variables.yml "$here/../corpus/python-plugins.yml")
  export PYTHONDONTWRITEBYTECODE=1
  install --directory --owner=fleet "$FLEET/home/fleet/host0"
  "${run[@]}" -e "results_file=$PWD/newest.json"
  rm "$FLEET"/home/fleet/host0/*
  DROVER_PYTHON=/usr/bin/python3 "${run[@]}" -e "results_file=$PWD/oldest.json"
  local steady=(jq --sort-keys --argjson is_reference false --from-file "$here/../corpus/parts/steady.jq")
  diff <("${steady[@]}" newest.json) <("${steady[@]}" oldest.json)
}
