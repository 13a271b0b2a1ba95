# needs: 2.20
# flags: --diff
- name: Sources, keys and answers of Debian
  hosts: fleet
  become: true
  gather_facts: false
  vars:
    toys: deb [trusted=yes]  file:/srv/toys
    key_url: http://127.0.0.1:8080/toys/key.gpg
  tasks:
    - {apt_repository: {repo: "{{ toys }} main main"}, check_mode: true, register: r_checked}
    - {apt_repository: {repo: "{{ toys }} main main", mode: "0640"}, loop: [new, unchanged], register: r_added}
    - {apt_repository: {repo: "{{ toys }} extra main"}, diff: false, register: r_enabled}
    - name: A source that cannot be read is taken back
      apt_repository: {repo: "deb file:/nowhere main main", update_cache_retries: 1}
      register: r_unreadable
      ignore_errors: true
    - {apt_repository: {repo: "{{ toys }} main main", state: absent, update_cache: false}, register: r_removed}

    - deb822_repository:
        name: My Toys_1.x
        types: [deb, deb-src]
        uris: file:/srv/toys
        suites: [main, extra]
        components: main
        enabled: false
        date_max_future: 5
        signed_by: "{{ item }}"
      loop: ["{{ key_url }}", "{{ key_url }}", "{{ lookup('file', 'toys.asc') }}"]
      loop_control: {label: key}
      register: r_deb822
    - {deb822_repository: {name: other, state: absent}, register: r_deb822_absent}

    - {apt_key: {url: "{{ key_url }}", keyring: /etc/apt/trusted.gpg.d/toys.gpg}, register: r_key}
    - {apt_key: {id: "0x5083163F", file: /srv/files/toys.asc}, register: r_key_unchanged}
    - {apt_key: {id: F9B531306D23A663FE51B1422BB3FB415083163F, state: absent}, register: r_key_removed}
    - {apt_key: {data: "{{ lookup('file', 'toys.asc') }}"}, register: r_key_data}

    - debconf: {name: toy, question: toy/colours, vtype: multiselect, value: "{{ item }}"}
      loop: [[red, blue], [blue, red]]
      register: r_choices
    - {debconf: {name: toy, question: toy/loud, vtype: boolean, value: true, unseen: true}, register: r_flag}

- import_playbook: ../corpus/parts/record.yml
