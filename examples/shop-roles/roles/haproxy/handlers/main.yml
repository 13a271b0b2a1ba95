- name: Reload HAProxy
  ansible.builtin.service:
    name: haproxy
    state: reloaded

# A reload says nothing of its end.
- name: Wait until it has the new servers
  ansible.builtin.uri:
    url: http://127.0.0.1:{{ haproxy_port }}/.servers
    return_content: true
    use_proxy: false
  register: haproxy_answer
  until: haproxy_answer.content | default('') == haproxy_server_names
  retries: 20
  delay: 1
  listen: Reload HAProxy
