# Few units run their handlers at once, so the others go on serving.
- name: Restart the shop
  ansible.builtin.systemd:
    name: shop
    state: restarted
    daemon_reload: true

- name: Wait until it listens
  ansible.builtin.wait_for:
    port: "{{ web_port }}"
    timeout: 30
  listen: Restart the shop
