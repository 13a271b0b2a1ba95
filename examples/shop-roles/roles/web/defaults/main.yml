web_port: 8000
web_name: "{{ inventory_hostname }}"
web_redis_host: localhost
web_redis_port: 6379
web_redis_password: ""
