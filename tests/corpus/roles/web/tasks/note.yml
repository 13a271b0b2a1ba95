- name: Note the number
  set_fact: {r_order: "{{ r_order + [role_name ~ ' ' ~ number] }}"}
