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
    min_units: 2  # A unit whose machine ends is replaced.
    batch: 1  # A new charm or config reaches one unit at a time, so the other goes on serving.
  redis:
    charm: ./charms/redis
    num_units: 1
  logs:
    charm: ./charms/logs

relations:
  - [haproxy, web]
  - [web, redis]
  - [logs, web]
