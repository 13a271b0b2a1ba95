# needs: 2.20
# flags: --diff
- name: RPM packages, repositories and keys
  hosts: fleet
  become: true
  gather_facts: false
  module_defaults:
    dnf: {use_backend: dnf4}
  tasks:
    - yum_repository:
        name: own
        description: Our own
        baseurl: [file:///srv/one, file:///srv/two]
        exclude: [a, b*]
        enabled: false
        cost: "{{ item }}"
      loop: [5, 5, 6]
      register: r_repository
    - rpm_key: {key: /srv/files/rpm/one.asc, fingerprint: "{{ item }}"}
      loop: ["0000", B883 3CC2 6749 4722 F2F8 6492 7F9B DB4A BB1F 1E83]
      register: r_key
      ignore_errors: true
    - {rpm_key: {key: /srv/files/rpm/two.asc}, loop: [new, unchanged], register: r_other_key}
    - {rpm_key: {key: "0xE9B6466D", state: absent}, register: r_key_gone}

    - {dnf: {name: "alpha, beta-1.0", install_weak_deps: false}, register: dnf_present}
    - {dnf: {name: [alpha, first-letter, /usr/bin/alpha, beta >= 1.0]}, register: dnf_unchanged}
    - {dnf: {name: [gamma, nowhere]}, register: dnf_missing, ignore_errors: true}
    - {dnf: {name: "*", state: latest, enablerepo: updates}, check_mode: true, register: dnf_checked}
    - {dnf: {name: [alpha, gamma], state: latest, enablerepo: updates}, register: dnf_latest}
    - {package: {name: [alpha, nowhere], state: absent, autoremove: true, use: dnf}, register: dnf_absent}
    - import_tasks: parts/dnf_results.yml

- import_playbook: ../corpus/parts/record.yml
