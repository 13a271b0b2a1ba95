name: web
summary: A web application that counts its visits in Redis
description: Offers itself on `website` only while it can serve.
provides:
  website:
    interface: shop-http
  log:
    interface: shop-log
    scope: container
requires:
  database:
    interface: shop-redis
    limit: 1
