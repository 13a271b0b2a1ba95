options:
  port:
    type: int
    default: 8000
    description: The TCP port that the application listens on.
