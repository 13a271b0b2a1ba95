options:
  word:
    type: string
    default: first
    description: What it tells.
