- name: Restart Redis
  ansible.builtin.service:
    name: redis-server
    state: restarted
