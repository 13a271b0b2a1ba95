- name: Keep each result named pip_..., without what pip printed
  set_fact:
    "r_{{ item }}": >-
      {{ result.results | default([result]) | map('dict2items')
         | map('rejectattr', 'key', 'match', 'std(out|err)') | map('items2dict') }}
  vars:
    result: "{{ lookup('vars', item) }}"
  loop: "{{ query('varnames', '^pip_') | sort }}"
