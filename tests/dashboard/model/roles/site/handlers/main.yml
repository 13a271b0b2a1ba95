- name: Read them back
  command: cat {{ drover_folder }}/settings
