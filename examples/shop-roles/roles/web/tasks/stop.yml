- name: Let the visits that are under way end
  ansible.builtin.systemd:
    name: shop
    state: stopped
    enabled: false
  when: "'/etc/systemd/system/shop.service' is exists"
