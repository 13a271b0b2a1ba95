- name: Jinja
  hosts: host0
  gather_facts: false
  vars:
    people: [{name: ann, age: 40}, {name: bo, age: 1}, {name: cy, age: 7}]
  tasks:
    - template: {src: page.j2, dest: "{{ root }}/page", mode: "0640"}
      register: r_page
      loop: [new, unchanged]
    - set_fact:
        r_lists: "{{ [people | map(attribute='name') | reverse | list, [3, [1, [3]]] | flatten | unique, [1, 2] | product('ab') | list] }}"
        r_dicts: "{{ {'a': {'x': 1}} | combine({'a': {'y': 2}}, recursive=true) | dict2items }}"
        r_text: "{{ ['a-b c' | regex_replace('(\\w)-(\\w)', '\\2\\1') | title, 'x y' | quote, 'é' | b64encode, 'a' | hash('sha1')] }}"
        r_methods: "{{ [' a,b '.strip().split(','), '{0:>4}|{x}'.format(7, x=1.5), people[0].get('town', '-')] }}"
        r_numbers: "{{ [7 // 2, -7 % 3, 7 / 2, 2 ** 10, '12x' | int, 2.567 | round(1), '1 KB' | human_to_bytes] }}"
        r_tests: "{{ ['1.10' is version('1.9', '>'), 'abc' is match('b'), [1] is subset([1, 2]), a.b.c is defined] }}"
        r_lookups: "{{ [lookup('file', 'plain.conf'), lookup('pipe', 'echo hi'), query('fileglob', 'fragments/?0*') | map('basename') | sort] }}"
        r_omitted: "{{ missing | default(omit) }}"
    - name: Text from a host stays text
      command: printf '%s{ 1 + 1 }}' '{'
      register: r_braces
    - set_fact: {r_still: "{{ r_braces.stdout }}"}
    - {debug: {msg: "{{ missing }}"}, ignore_errors: true}

- import_playbook: parts/record.yml
