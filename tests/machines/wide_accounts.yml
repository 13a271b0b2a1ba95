# flags: --diff
- hosts: fleet
  become: true
  gather_facts: false
  vars:
    k1: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDDrKxUXioCDnO2OdeJiDmhUhasRmOlBYe/0DkWy95IR
    k2: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOfbG/dLKdITX2DFv9tCaUsseikWEx/tiORNHlB7oVhL
    k3: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEpxKw/F0gMZeHNUt3sVAy4PDajxfxdkK6e/ufNiSZFR
  tasks:
    - group: "{{ item }}"
      register: r_group
      ignore_errors: true
      loop:
        - {name: web, gid_min: 4100, gid_max: 4200}
        - {name: web2, non_unique: true}
        - {name: web3, local: true, gid: 4300}
        - {name: web3, local: true, gid: 4301}
        - {name: web4, local: true, gid: 4301}
        - {name: web5, local: true, gid_min: 4301}
        - {name: old, local: true, state: absent}
        - {name: keeper, state: absent}
    - group: {name: nw}
      check_mode: true
      register: r_group_check
    - user: "{{ item }}"
      register: r_user
      ignore_errors: true
      loop:
        - {name: ann, uid_min: 5000, uid_max: 5100, umask: "027", expires: 2000000000, password: "$6$a$b", password_lock: true, password_expire_max: 90, password_expire_min: 1, password_expire_warn: 5, password_expire_account_disable: 3, groups: [web, users], home: /srv/homes/deep/ann, hidden: true, role: x}
        - {name: ann, expires: 2000000000, password_expire_max: 90, password_expire_account_disable: 3}
        - {name: ann, expires: -1, password_lock: false, password_expire_max: -1, groups: ""}
        - {name: ann, append: true}
        - {name: ann, expires: 0}
        - {name: ann, home: /srv/homes/moved, move_home: true}
        - {name: homeless, umask: "077"}
        - {name: homeless, home: /srv/homes/x/y}
        - {name: homeless, password_lock: false}
        - {name: sysu, system: true, create_home: false, password: plain}
        - {name: web}
        - {name: small, uid: 50}
        - {name: loc, local: true, groups: [web], expires: 2000000000, comment: L, shell: /bin/sh}
        - {name: loc, local: true, groups: [users], comment: M}
        - {name: loc2, local: true, umask: "077"}
        - {name: leaver, state: absent, remove: true}
        - {name: leaver, state: absent}
        - {name: ann, group: nope}
        - {name: keeper, uid: 0}
    - user: "{{ item }}"
      check_mode: true
      register: r_user_check
      loop:
        - {name: nw}
        - {name: ann, shell: /bin/false, generate_ssh_key: true}
        - {name: ann, state: absent}
        - {name: ann, home: /srv/nohome}
    - user: "{{ item }}"
      register: keys
      loop:
        - {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}
        - {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}
        - {name: ann, generate_ssh_key: true, ssh_key_type: ecdsa, ssh_key_bits: 384, ssh_key_file: k/e, ssh_key_comment: hi, ssh_key_passphrase: secret123}
        - {name: ann, generate_ssh_key: true, ssh_key_type: ed25519, force: true}
    - set_fact: {r_keys: "{{ keys | to_json | regex_replace('(AAAA|SHA256:)[A-Za-z0-9+/=]+', 'X') | from_json }}"}
    - getent: "{{ item }}"
      register: r_getent
      ignore_errors: true
      loop:
        - {database: passwd, key: root}
        - {database: passwd, key: nope}
        - {database: passwd, key: nope, fail_key: false}
        - {database: nope}
        - {database: ahosts, key: 127.0.0.1}
        - {database: group, key: root, split: "x:", service: files}
    - ansible.posix.authorized_key: "{{ item }}"
      register: r_ak
      ignore_errors: true
      loop:
        - {user: keeper, key: "{{ k1 }}"}
        - {user: keeper, key: "{{ k1 }} me\n# c\n\n{{ k2 }} a  b", key_options: 'no-pty,command="a, b"'}
        - {user: keeper, key: "{{ k1 }} me", key_options: 'command="a, b",no-pty'}
        - {user: keeper, key: "{{ k1 }} me", comment: other}
        - {user: keeper, key: "{{ k3 }}", path: /srv/ak/a, manage_dir: false}
        - {user: keeper, key: "{{ k3 }}", path: /srv/ak/b, manage_dir: false, exclusive: true}
        - {user: keeper, key: "ssh-rsa AAAAold", path: /srv/ak/c, manage_dir: false, state: absent}
        - {user: keeper, key: "file:///srv/ak/b", path: /srv/ak/new/d}
        - {user: keeper, key: "", path: /srv/ak/new/d, exclusive: true}
        - {user: keeper, key: "junk"}
        - {user: nope, key: "{{ k1 }}"}
    - known_hosts: "{{ item }}"
      register: r_kh
      ignore_errors: true
      loop:
        - {path: /srv/kh/a, name: One, key: "one,1.1.1.1 {{ k1 }}"}
        - {path: /srv/kh/a, name: one, key: "one,1.1.1.1 {{ k1 }} c"}
        - {path: /srv/kh/a, name: two, key: "two {{ k2 }}"}
        - {path: /srv/kh/a, name: one, key: "one {{ k1 }}"}
        - {path: /srv/kh/a, name: one, key: "@cert-authority one {{ k3 }}"}
        - {path: /srv/kh/a, name: two, key: "two {{ k3 }}", state: absent}
        - {path: /srv/kh/a, name: one, state: absent}
        - {path: /srv/kh/a, name: one, state: absent}
        - {path: /srv/kh/a, name: one, key: "two {{ k1 }}"}
        - {path: /srv/kh/a, name: one}
        - {path: /srv/kh/no/a, name: one, key: "one {{ k1 }}"}
    - known_hosts: {path: /srv/kh/a, name: one, key: "one {{ k1 }}"}
      check_mode: true
      register: r_khc
    - known_hosts: "{{ item }}"
      diff: false
      register: r_khh
      loop:
        - {path: /srv/h, name: one, key: "one {{ k1 }}"}
        - {path: /srv/h, name: one, key: "one {{ k1 }}", hash_host: true}
        - {path: /srv/h, name: one, key: "one {{ k1 }}", hash_host: true}
        - {path: /srv/h, name: one, key: "one {{ k1 }}"}
    - {reboot: , check_mode: true, register: r_reboot}
    - {wait_for_connection: , check_mode: true, register: r_wait}
    - {wait_for_connection: , register: r_wait2}
- import_playbook: ../corpus/parts/record.yml
