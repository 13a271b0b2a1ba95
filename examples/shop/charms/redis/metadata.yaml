name: redis
summary: A Redis server that keeps its data on disk
description: Gives its address and its password to each application that it is related to.
provides:
  database:
    interface: shop-redis
