# needs: 2.20
- name: A role's own Python
  hosts: host0
  gather_facts: false
  vars: {greeting: "hello {{ inventory_hostname }}"}
  roles: [plugins]

- name: A collection
  hosts: host0
  gather_facts: false
  collections: [demo.shop]
  module_defaults:
    group/demo.shop.tills: {currency: EUR}
  roles: [counter]
  tasks:
    - {demo.shop.register: {count: "{{ 1.5 | demo.shop.cents }}"}, register: r_redirected}
    - {till: {}, become: true, become_user: root, delegate_to: host1, register: job_user}
    - {till: {}, async: 60, poll: 1, register: job}
    - set_fact: {r_job: "{{ job.total }}", r_become: "{{ job_user.user }}"}

- import_playbook: parts/record.yml
