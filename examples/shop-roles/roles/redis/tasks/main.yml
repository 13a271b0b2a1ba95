- name: Write the configuration
  ansible.builtin.template:
    src: redis.conf.j2
    dest: /etc/redis/redis.conf
    owner: redis
    group: redis
    mode: "0640"
  notify: Restart Redis

- name: Keep Redis running
  ansible.builtin.service:
    name: redis-server
    state: started
    enabled: true
