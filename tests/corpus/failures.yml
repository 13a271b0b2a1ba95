# status: 2
# flags: --skip-tags unwanted
- name: Blocks
  hosts: fleet
  gather_facts: false
  force_handlers: true
  tasks:
    - {fail: , tags: unwanted}
    - {fail: , tags: never}
    - block:
        - {name: Breaks, fail: {msg: broken}, when: "'web' in group_names"}
        - set_fact: {r_went_on: true}
      rescue:
        - set_fact: {r_rescued: "{{ [ansible_failed_task.name, ansible_failed_result.msg] }}"}
          changed_when: true
          notify: tidy
        - {assert: {that: inventory_hostname != 'host1'}, register: r_asserted}
      always:
        - set_fact: {r_always: true}
    - {debug: {msg: fine}, failed_when: true, ignore_errors: true}
    - {set_fact: {r_once: "{{ inventory_hostname }}"}, run_once: true}
    - {set_fact: {r_given: true}, delegate_to: host1, delegate_facts: true}
    - {meta: end_host, when: inventory_hostname == 'host2'}
    - set_fact: {r_last: "{{ ansible_play_hosts_all }}"}
  handlers:
    - {name: tidy, set_fact: {r_tidied: true}}

- name: Batches
  hosts: fleet
  gather_facts: false
  serial: 1
  tasks:
    - set_fact: {r_batch: "{{ ansible_play_batch }}"}

- import_playbook: parts/record.yml
