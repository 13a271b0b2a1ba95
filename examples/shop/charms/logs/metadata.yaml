name: logs
summary: Collects the log of the unit that it runs beside
description: Keeps a copy of that log, as it grows, in service/data/collected.log.
subordinate: true
requires:
  source:
    interface: shop-log
    scope: container
