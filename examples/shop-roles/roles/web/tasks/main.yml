- name: Make the application's folder
  ansible.builtin.file:
    path: /srv/shop
    state: directory
    mode: "0755"

- name: Copy the application
  ansible.builtin.copy:
    src: shop.py
    dest: /srv/shop/shop.py
    mode: "0644"
  notify: Restart the shop

- name: Write the database's password
  ansible.builtin.copy:
    content: "{{ web_redis_password }}"
    dest: /srv/shop/redis-password
    group: www-data
    mode: "0640"
  no_log: true
  notify: Restart the shop

- name: Define the service
  ansible.builtin.template:
    src: shop.service.j2
    dest: /etc/systemd/system/shop.service
    mode: "0644"
  notify: Restart the shop

- name: Keep the shop running
  ansible.builtin.systemd:
    name: shop
    state: started
    enabled: true
