# flags: --check --diff
- name: Check mode changes nothing, and shows what it would
  hosts: host0
  gather_facts: false
  vars: {path: "{{ root }}/settings"}
  tasks:
    - {copy: {dest: "{{ path }}", content: "a=1\nb=2\n", mode: "0644"}, check_mode: false}
    - {copy: {dest: "{{ path }}", src: plain.conf}, notify: restart}
    - {copy: {dest: "{{ path }}", content: secret}, diff: false}
    - lineinfile: {path: "{{ path }}", regexp: ^b, line: b=3}
    - blockinfile: {path: "{{ path }}", block: c=4}
    - replace: {path: "{{ path }}", regexp: "=", replace: ": "}
    - file: {path: "{{ path }}", mode: "0600"}
    - file: {path: "{{ root }}/folder", state: directory}
    - {command: "rm {{ path }}", register: r_command}
  handlers:
    - {name: restart, set_fact: {r_restarted: "{{ ansible_check_mode }}"}}

- import_playbook: parts/record.yml
