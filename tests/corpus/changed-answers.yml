# needs: 2.20
- name: What an older Ansible answers otherwise
  hosts: host0
  gather_subset: [min]
  tasks:
    - name: Debian's version has its point release
      set_fact: {r_version: "{{ ansible_facts.distribution_version }}"}
    - name: Files with CRLF, which edits read as LF
      copy: {dest: "{{ root }}/{{ item }}", content: "a=1\r\nb=2\r\n"}
      loop: [lined, replaced]
    - {lineinfile: {path: "{{ root }}/lined", regexp: ^a=1$, line: a=3}, register: r_crlf_line}
    - {replace: {path: "{{ root }}/replaced", regexp: 1$, replace: "3"}, register: r_crlf_replace}

- import_playbook: parts/record.yml
