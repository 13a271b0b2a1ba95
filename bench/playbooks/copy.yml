- hosts: fleet
  gather_facts: false
  tasks:
    - copy: {src: "{{ source }}", dest: "{{ root }}"}
