# needs: 2.20
- name: Under `free`, a flush concerns only the host that reached it
  hosts: fleet
  gather_facts: false
  strategy: free
  vars: {r_steps: []}
  tasks:
    - {debug: {msg: edit}, changed_when: "'web' in group_names", notify: [second, first]}
    - name: One host waits until another has flushed
      wait_for: {path: "{{ hostvars.host0.root }}/flushed", sleep: 1}
      when: inventory_hostname == 'host1'
    - set_fact: {r_steps: "{{ r_steps + ['before'] }}"}
    - meta: flush_handlers
    - {file: {path: "{{ root }}/flushed", state: touch}, when: inventory_hostname == 'host0'}
    - {set_fact: {r_steps: "{{ r_steps + ['after'] }}"}, changed_when: true, notify: second}
  handlers:
    - {name: first, set_fact: {r_steps: "{{ r_steps + ['first'] }}"}}
    - {name: second, set_fact: {r_steps: "{{ r_steps + ['second'] }}"}}

- import_playbook: parts/record.yml
