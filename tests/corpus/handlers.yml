- name: Handlers
  hosts: web
  gather_facts: false
  vars: {r_steps: []}
  pre_tasks:
    - {debug: {msg: before}, changed_when: true, notify: second}
  tasks:
    - {debug: {msg: unchanged}, notify: never}
    - {debug: {msg: both}, changed_when: "inventory_hostname == 'host0'", notify: [second, first, second]}
    - {meta: flush_handlers, when: "inventory_hostname == 'host0'"}
    - {debug: {msg: topic}, changed_when: true, notify: news}
  post_tasks:
    - {debug: {msg: after}, changed_when: true, notify: chain}
  handlers:
    - {name: never, fail: }
    - {name: chain, debug: {msg: chain}, changed_when: true, notify: included}
    - {name: first, listen: news, set_fact: {r_steps: "{{ r_steps + ['first'] }}"}}
    - {name: second, listen: news, set_fact: {r_steps: "{{ r_steps + ['second'] }}"}}
    - {name: included, include_tasks: parts/step.yml, vars: {step: included}}

- import_playbook: parts/record.yml
