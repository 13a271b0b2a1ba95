name: haproxy
summary: HAProxy, sharing requests among web servers
description: Follows the units on `backends` as they come and go, by reloading and not restarting.
requires:
  backends:
    interface: shop-http
