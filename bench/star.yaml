applications:
  hub:
    charm: ./idle
    num_units: 1
  spoke:
    charm: ./idle
    num_units: 49

relations:
  - ["hub:serves", "spoke:uses"]
