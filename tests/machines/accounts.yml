# needs: 2.20
# flags: --diff
- name: Accounts
  hosts: fleet
  become: true
  gather_facts: false
  vars:
    first: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDDrKxUXioCDnO2OdeJiDmhUhasRmOlBYe/0DkWy95IR
    second: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOfbG/dLKdITX2DFv9tCaUsseikWEx/tiORNHlB7oVhL
  tasks:
    - group: "{{ item }}"
      register: r_groups
      loop:
        - {name: web, gid_min: 4100, gid_max: 4200}
        - {name: web, gid: 4100}
        - {name: old, state: absent, local: true}

    - user: "{{ item }}"
      register: r_users
      ignore_errors: true
      loop:
        - name: ann
          uid_min: 5000
          umask: "027"
          groups: [web, users]
          expires: 2000000000
          password: $6$a$b
          password_lock: true
          password_expire_max: 90
          password_expire_min: 1
          password_expire_warn: 5
          password_expire_account_disable: 3
        - {name: ann, expires: 2000000000, password_expire_max: 90, groups: web, append: true}
        - {name: ann, expires: -1, password_lock: false, groups: ""}
        - {name: ann, group: none}
        - {name: homeless}
        - {name: lou, local: true, groups: [web], comment: Lou, shell: /bin/sh}
        - {name: leaver, state: absent, remove: true}

    - user: {name: "{{ item }}", shell: /bin/false}
      check_mode: true
      register: r_predicted
      loop: [ann, nobody-yet]

    - user: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_comment: ann}
      register: pairs
      loop: [new, unchanged]
    - set_fact:
        r_pairs: "{{ pairs | to_json | regex_replace('(AAAA|SHA256:)[A-Za-z0-9+/=]+', 'RANDOM') | from_json }}"

    - getent: {database: passwd, key: "{{ item }}", fail_key: false}
      register: r_entries
      loop: [ann, nobody-yet]

    - ansible.posix.authorized_key: "{{ item }}"
      register: r_keys
      ignore_errors: true
      loop:
        - {user: keeper, key: "{{ first }}\n# A comment\n{{ second }} two", key_options: 'no-pty,command="a, b"'}
        - {user: keeper, key: "{{ first }}", key_options: 'command="a, b",no-pty'}
        - {user: keeper, key: "{{ second }}", comment: alone, exclusive: true}
        - {user: keeper, key: ssh-rsa AAAAold, path: /srv/keys, manage_dir: false, state: absent}
        - {user: keeper, key: nonsense}

    - known_hosts: "{{ item | combine({'path': '/srv/known_hosts'}) }}"
      register: r_hosts
      ignore_errors: true
      loop:
        - {name: One, key: "one,192.0.2.1 {{ first }}"}
        - {name: one, key: "one,192.0.2.1 {{ first }} a comment"}
        - {name: one, key: "one {{ second }}"}
        - {name: two, key: "one {{ second }}"}

- import_playbook: ../corpus/parts/record.yml
