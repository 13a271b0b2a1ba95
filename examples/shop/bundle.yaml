# HAProxy in front of two web units, which count visits in Redis. Start it with
#
#     drover up examples/shop

applications:
  haproxy:
    charm: ./charms/haproxy
    num_units: 1
    expose: true
  web:
    charm: ./charms/web
    num_units: 2
  redis:
    charm: ./charms/redis
    num_units: 1
  logs:
    charm: ./charms/logs

relations:
  - [haproxy, web]
  - [web, redis]
  - [logs, web]
