- name: Lines
  ansible.builtin.debug:
    msg: "one <&>\n\"two\"\n"
