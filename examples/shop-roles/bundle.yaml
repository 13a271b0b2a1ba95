# The shop, made only of Ansible roles: HAProxy before two web units that count visits in Redis.
#
#     drover up examples/shop-roles
#     drover add-unit web          # HAProxy is reloaded, with nobody running a playbook.
#     drover run redis/0 visits
#
# The roles install Debian's packages and use systemd, so they need machines of their own. Every
# provider gives those but `plain`, where they refuse to run.

applications:
  haproxy:
    role: ./roles/haproxy
    num_units: 1
    expose: true
    ports: ["{{ haproxy_port }}"]
    requires:
      backends: {interface: http, optional: true}
    vars:
      haproxy_backends: "{{ relations.backends }}"

  web:
    role: ./roles/web
    num_units: 2
    min_units: 2  # A unit whose machine ends is replaced.
    drift: repair  # A file that is edited by hand is put right.
    ports: ["{{ web_port }}"]
    requires:
      database: {interface: redis, limit: 1}
    provides:
      website: {interface: http, data: {port: "{{ web_port }}"}}
    vars:
      web_name: "{{ drover_unit }}"
      web_redis_host: "{{ relations.database[0].address }}"
      web_redis_port: "{{ relations.database[0].data.port }}"
      web_redis_password: "{{ relations.database[0].data.password }}"
    teardown: stop.yml

  redis:
    role: ./roles/redis
    num_units: 1
    ports: ["{{ redis_port }}"]
    provides:
      database:
        interface: redis
        data: {port: "{{ redis_port }}", password: "{{ redis_password }}"}
    actions:
      visits:
        tasks: visits.yml
        description: Show the count of visits, or start it again.
        params:
          reset: {type: boolean, default: false, description: Set the count to 0 afterwards.}

relations:
  - [haproxy, web]
  - [web, redis]
