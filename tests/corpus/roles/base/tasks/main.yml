- name: Note the base
  set_fact: {r_order: "{{ r_order | default([]) + ['base ' ~ flavour] }}"}
