- name: Roles
  hosts: host0
  gather_facts: false
  vars: {workers: 2}
  roles:
    - base
    - {role: web, number: 8080}
  tasks:
    - import_role: {name: web, tasks_from: note}
    - {import_tasks: parts/step.yml, vars: {step: imported}}
    - {import_tasks: parts/step.yml, when: false}

- import_playbook: parts/record.yml
