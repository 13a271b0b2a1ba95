# needs: 2.20
- name: Python packages
  hosts: fleet
  become: true
  gather_facts: false
  module_defaults:
    pip: {virtualenv: /srv/env}
  environment: {PIP_NO_INDEX: 1, PIP_FIND_LINKS: /srv/wheels, PIP_DISABLE_PIP_VERSION_CHECK: 1}
  tasks:
    - {pip: {name: toy-app, version: "1.0"}, loop: [new, unchanged], register: pip_present}
    - {pip: {name: "toy-app>1,<3"}, check_mode: true, register: pip_checked}
    - {pip: {name: toy-lib, state: absent}, loop: [there, gone], register: pip_absent}
    - name: What a package needs is installed again
      pip: {requirements: requirements.txt, chdir: /srv}
      register: pip_required
    - {pip: {name: Toy_App, state: latest, umask: "0027"}, register: pip_latest}
    - import_tasks: parts/pip_results.yml

- import_playbook: ../corpus/parts/record.yml
