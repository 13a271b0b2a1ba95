- name: Keep each result named dnf_..., with its packages in one order
  set_fact:
    "r_{{ item }}": "{{ result | combine({'results': result.results | default([]) | map('to_json', sort_keys=true) | sort}) }}"
  vars:
    result: "{{ lookup('vars', item) }}"
  loop: "{{ query('varnames', '^dnf_') | sort }}"
