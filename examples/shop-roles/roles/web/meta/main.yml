dependencies:
  - {role: packages, packages_wanted: [python3-redis]}
