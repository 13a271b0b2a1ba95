applications:
  alone:
    charm: ./idle
    num_units: 1
