redis_port: 6379

# It is made once, on the unit. To choose one: drover config redis redis_password=secret:NAME
redis_password: "{{ lookup('password', '/root/redis-password', chars=['ascii_letters', 'digits']) }}"
