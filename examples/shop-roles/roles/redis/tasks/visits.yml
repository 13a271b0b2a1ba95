- name: Read the count
  ansible.builtin.command: redis-cli -p {{ redis_port }} {{ 'GETDEL' if reset else 'GET' }} visits
  environment:
    REDISCLI_AUTH: "{{ redis_password }}"
  register: redis_count
  changed_when: reset

- name: Give it as the action's result
  ansible.builtin.set_stats:
    data:
      visits: "{{ redis_count.stdout | int }}"
