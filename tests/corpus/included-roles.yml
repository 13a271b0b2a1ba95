# needs: 2.20
- name: Roles that are included
  hosts: host0
  gather_facts: false
  tasks:
    - include_role: {name: web, tasks_from: note}
      vars: {number: "{{ item }}"}
      loop: [1, 2]
    - block:
        - {include_role: {name: web}, vars: {number: many}}
      rescue:
        - set_fact: {r_refused: true}

- import_playbook: parts/record.yml
