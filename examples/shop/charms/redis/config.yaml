options:
  port:
    type: int
    default: 6379
    description: The TCP port that Redis listens on.
