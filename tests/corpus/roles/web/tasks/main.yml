- name: Configure
  template: {src: web.conf.j2, dest: "{{ root }}/web-{{ number }}.conf"}
  notify: reload
