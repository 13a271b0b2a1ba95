- name: Write the configuration
  ansible.builtin.template:
    src: haproxy.cfg.j2
    dest: /etc/haproxy/haproxy.cfg
    mode: "0644"
    validate: /usr/sbin/haproxy -c -f %s
  notify: Reload HAProxy

- name: Keep HAProxy running
  ansible.builtin.service:
    name: haproxy
    state: started
    enabled: true
