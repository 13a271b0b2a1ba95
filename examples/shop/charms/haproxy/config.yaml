options:
  port:
    type: int
    default: 8080
    description: The TCP port that visitors connect to.
