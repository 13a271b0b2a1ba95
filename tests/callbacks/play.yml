# needs: 2.20
- name: All endings
  hosts: all
  gather_facts: false
  roles: [web]
  tasks:
    - name: Change
      raw: echo one; echo two
      notify: Handle
    - debug: msg={{ item }}
      loop: [1, 2]
    - name: Skip
      debug:
      when: false
    - include_tasks: included.yml
    - name: Ignore
      fail: {msg: ignored}
      ignore_errors: true
    - name: TOGGLE RESULT
      debug:
    - name: Hide
      debug: {msg: hidden}
      no_log: true
    - set_stats: {data: {answer: 21}}
    - block:
        - name: EXPECTED FAILURE
          fail:
      rescue:
        - name: Fail
          fail: {msg: for good}
          when: inventory_hostname == 'b'
  handlers:
    - name: Handle
      debug: {msg: [a, {b: c}]}

- hosts: nobody
