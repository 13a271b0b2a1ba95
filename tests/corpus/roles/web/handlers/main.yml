- name: reload
  set_fact: {r_order: "{{ r_order + ['reload'] }}"}
