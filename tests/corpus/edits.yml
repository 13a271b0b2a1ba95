- name: Edits
  hosts: host0
  gather_facts: false
  vars: {path: "{{ root }}/settings"}
  module_defaults:
    lineinfile: {path: "{{ path }}"}
    blockinfile: {path: "{{ path }}"}
    replace: {path: "{{ path }}"}
  tasks:
    - copy: {dest: "{{ path }}", content: "a=1\n#b=2\nc=3\na=4\nend", mode: "0640"}
    - {lineinfile: {regexp: ^a=, line: a=5}, register: r_last_match, loop: [new, unchanged]}
    - {lineinfile: {insertafter: "^#b", line: b=2}, register: r_after}
    - {lineinfile: {regexp: '^c=(\d)', line: 'c=\1\1', backrefs: true}, register: r_backrefs}
    - {lineinfile: {search_string: "#b", state: absent}, register: r_absent}
    - {lineinfile: {path: "{{ root }}/new/file", line: only, create: true}, register: r_create}
    - {replace: {regexp: '^(\w)=', replace: '\1: ', after: "a=1\n"}, register: r_replace}
    - {blockinfile: {block: "{{ item }}"}, register: r_block, loop: [one, "two\nthree"]}
    - {blockinfile: {marker: "; {mark}", block: top, insertbefore: BOF}, register: r_top}

- import_playbook: parts/record.yml
