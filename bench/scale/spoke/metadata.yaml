name: spoke
summary: Reads the hub's word. The load program plays its hooks.
requires:
  feed: feed
