options:
  title: { type: string, default: Shop, description: "<img src=/description> is its <b>name</b>" }
  port: { type: int, default: 80 }
  ratio: { type: float }
  debug: { type: boolean, default: false }
