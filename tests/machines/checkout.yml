# needs: 2.20
# flags: --diff
- name: Checkouts of git
  hosts: fleet
  become: true
  gather_facts: false
  module_defaults:
    git: {repo: /srv/origin}
  tasks:
    - {git: {dest: /srv/work/never, version: v1}, check_mode: true, register: r_checked}
    - git: {dest: /srv/work/app, version: "{{ item }}", umask: "027"}
      loop: [HEAD, HEAD, v1, feature, feature]
      register: r_versions
    - {git: {dest: /srv/work/behind, update: false}, register: r_not_updated}
    - {git: {dest: /srv/work/behind}, check_mode: true, register: r_update_checked}
    - {git: {dest: /srv/work/behind, archive: /srv/out.tar, archive_prefix: app/}, register: r_updated}
    - git: {dest: /srv/work/edited, force: "{{ item }}"}
      loop: [false, true]
      register: r_edited
      ignore_errors: true
    - {git: {dest: /srv/work/shallow, version: v1, depth: 1}, register: r_shallow}
    - git:
        repo: toy@toys:/srv/origin
        dest: /srv/work/bare
        bare: true
        key_file: /srv/key
        accept_hostkey: true
        ssh_opts: -o "User=a b"
      register: r_over_ssh

- import_playbook: ../corpus/parts/record.yml
