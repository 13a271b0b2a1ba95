# needs: 2.20
# flags: --diff
- name: Packages of Debian
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - {apt: {update_cache: true}, check_mode: true, register: r_update_checked}
    - {apt: {cache_valid_time: "{{ item }}"}, loop: [3600, 2000000000], register: r_update}
    - {apt: {name: toy=1.0}, check_mode: true, register: r_checked}
    - apt: {name: "{{ item }}", default_release: ""}
      loop: [toy=1.0, toy, toy=1.*, toy-api, toy-editor]
      register: r_present
      ignore_errors: true
    - {dpkg_selections: {name: toy, selection: hold}, register: r_hold}
    - {apt: {upgrade: yes}, register: r_held_back}
    - {apt: {name: toy, state: latest, default_release: extra, allow_change_held_packages: true}, register: r_latest}
    - {apt: {name: "toy-app, toy-daemon", policy_rc_d: 101}, register: r_policy}
    - {apt: {name: toy-app, state: absent, autoremove: true}, register: r_absent}
    - {apt: {name: toy-c*, state: absent, purge: true}, register: r_purge}
    - {apt: {deb: /srv/toys/pool/local/toy-local_1.0.deb}, loop: [new, unchanged], register: r_deb}
    - {apt: {name: toy-source, state: build-dep}, register: build_dep}
    - name: apt says once or twice that it reads its lists
      set_fact: {r_build_dep: "{{ [build_dep.changed, build_dep.stdout_lines | unique] }}"}
    - name: The host picks the manager, whose defaults apply
      package: {name: toy-app}
      module_defaults: {apt: {install_recommends: false}}
      register: r_package
    - {package_facts: {}, register: r_facts}

- import_playbook: ../corpus/parts/record.yml
