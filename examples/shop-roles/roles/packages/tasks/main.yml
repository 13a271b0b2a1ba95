- name: Refuse to change a shared host
  ansible.builtin.assert:
    that: not (drover_shared_host | default(false))
    fail_msg: These roles need machines of their own. On the plain provider, use examples/shop.
    quiet: true

- name: Install the packages
  ansible.builtin.apt:
    name: "{{ packages_wanted }}"
    install_recommends: false
    cache_valid_time: 86400
