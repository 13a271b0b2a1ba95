- name: A module with its module_utils, in check mode and then for real
  banner: {path: "{{ root }}/banner", text: "{{ greeting }}"}
  check_mode: "{{ item }}"
  environment: {COLOUR: "green {{ '{{' }} 1 + 1 }}"}
  loop: [true, false, false]
  register: r_banner
- {banner: {path: /dev/null, text: "no"}, register: r_refused, ignore_errors: true}
- {in_shell: {size: 1}, register: r_shell}
- {ping: {}, register: r_replaced}
- {ansible.builtin.ping: {}, register: r_built_in}
- {stamp: {dest: "{{ root }}/stamp", suffix: "{{ '{{' }} 2 + 2 }}"}, register: r_stamp}
- {stamp: {}, register: r_no_dest, ignore_errors: true}
- template: {src: stamp.j2, dest: "{{ root }}/rendered"}

- set_fact:
    r_fact: "{{ banner_size }}"
    r_filters:
      - "{{ 'a' | wrap(right='>') }}"
      - "{{ ['a', 'b'] | map('wrap') | list }}"
      - "{{ ({'one': 1} | flip)[1] }}"
      - "{{ [1, 2, 4] | evens }}"
      - "{{ 'host1' | root_of }}"
      - "{{ '/a/b' | basename }}"
      - "{{ '/a/b' | ansible.builtin.basename }}"
      - "{{ missing | wrap | default('undefined') }}"
      - "{{ '\u00e9' | wrap }}"
    r_tests: "{{ ['abc' is longer_than 2, ['a', 'bc'] | select('longer_than', 1) | list] }}"
    r_lookups: "{{ [lookup('described', 'a', 'b'), query('described', 'c', mark='!')] }}"
    r_from_vars_plugin: "{{ [seen_host0, seen_fleet] }}"
- {set_fact: {r_looped: "{{ item }}"}, with_described: [x]}

- {set_fact: {r_first_task: "{{ ['a' | count_calls, 'b' | count_calls] }}"}}
- {set_fact: {r_next_task: "{{ 'c' | count_calls }}"}}
