- name: Step
  set_fact: {r_steps: "{{ r_steps | default([]) + [step] }}"}
