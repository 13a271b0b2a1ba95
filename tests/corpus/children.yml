# needs: 2.20
- name: A task ends with its command, though a child keeps the output open
  hosts: host0
  gather_facts: false
  tasks:
    - shell: mkfifo gate; (read word <gate; rm gate; echo "$word" >heard) & echo started
      args: {chdir: "{{ root }}"}
      register: r_started
    - shell: echo released >{{ root }}/gate
    - wait_for: {path: "{{ root }}/heard", search_regex: released}
    - {command: sleep 5, timeout: 1, register: cut_short, ignore_errors: true}
    - set_fact: {r_timed_out: "{{ cut_short is timedout }}"}

- import_playbook: parts/record.yml
