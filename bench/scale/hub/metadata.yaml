name: hub
summary: Tells every related unit its word. The load program plays its hooks.
provides:
  feed: feed
