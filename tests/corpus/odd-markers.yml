# differs: with a marker that spans lines or lacks {mark}, Ansible adds the block on every run
- hosts: host0
  gather_facts: false
  tasks:
    - blockinfile: {path: "{{ root }}/{{ item | length }}", marker: "{{ item }}", block: body, create: true}
      loop: "{{ ['\n; {mark}', '; fence'] * 2 }}"
      register: runs
    - assert:
        that: runs.results | map(attribute='changed') | list == [true, true, false, false]

- import_playbook: parts/record.yml
