# needs: 2.20
- name: The host's Python is discovered, unless a variable names it
  hosts: host0
  gather_facts: false
  tasks:
    - {setup: {gather_subset: ["!all", "!min", python]}, register: named}
    - setup: {gather_subset: ["!all", "!min", python]}
      vars: {ansible_python_interpreter: auto_silent}
    - set_fact:
        r_named: "{{ [named.ansible_facts.ansible_python.executable, 'discovered_interpreter_python' in named.ansible_facts] }}"
        r_discovered: "{{ [ansible_facts.python.executable, ansible_facts.discovered_interpreter_python] }}"

- import_playbook: parts/record.yml
