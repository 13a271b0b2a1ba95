# needs: 2.20
- name: The facts of each distribution, from its release files
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - include_tasks: parts/distribution.yml
      loop: "{{ lookup('file', 'facts/releases') | regex_findall('(?m)^\\[(.*)\\]$') }}"
      loop_control: {loop_var: distribution}

- import_playbook: ../corpus/parts/record.yml
