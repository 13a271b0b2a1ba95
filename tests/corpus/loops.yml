- name: Loops
  hosts: host0
  gather_facts: false
  tasks:
    - {debug: {msg: "{{ item }}"}, register: r_items, with_items: [a, [b, c]], when: item != 'b'}
    - {debug: {msg: "{{ item.key }}"}, register: r_dict, with_dict: {a: 1, b: 2}}
    - {debug: {msg: "{{ item | join }}"}, register: r_nested, with_nested: [[a, b], [x]]}
    - {debug: {msg: "{{ item.0 }}"}, register: r_together, with_together: [[a, b], [x]]}
    - {debug: {msg: "n{{ item }}"}, register: r_sequence, with_sequence: start=2 end=6 stride=2}
    - {debug: {msg: "{{ item.1 }}"}, register: r_sub, with_subelements: [[{keys: [k, l]}], keys]}
    - {debug: {msg: "{{ item | basename }}"}, register: r_found, with_first_found: [none, plain.conf]}
    - {debug: {msg: never}, register: r_empty, loop: []}
    - debug: {msg: "{{ place }} of {{ ansible_loop.length }}"}
      register: r_control
      loop: [{name: a}, {name: b}]
      loop_control: {loop_var: one, index_var: place, label: "{{ one.name }}", extended: true}
    - include_tasks: parts/step.yml
      loop: [x, y]
      loop_control: {loop_var: step}
    - name: A failed item stops no other
      command: test {{ item }} != 1
      loop: [1, 2]
      register: r_failing
      ignore_errors: true
    - name: Each item is the number of runs that it needs
      shell: echo run >>runs{{ item }}; wc -l <runs{{ item }}
      args: {chdir: "{{ root }}"}
      loop: [2, 5]
      register: r_until
      until: r_until.stdout | int >= item
      retries: 2
      delay: 0
      ignore_errors: true
    - {command: "true", register: r_no_retries, until: false, retries: 0, ignore_errors: true}

- import_playbook: parts/record.yml
