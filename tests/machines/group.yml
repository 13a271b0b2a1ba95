- name: Groups
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - {group: {name: web, gid: 4100}, register: r_new, loop: [new, unchanged]}
    - {group: {name: old, state: absent}, register: r_absent}

- import_playbook: ../corpus/parts/record.yml
