applications:
  db: { charm: ./db, num_units: 1 }
  web: { charm: ./web, num_units: 1 }
relations:
  - [web, db]
