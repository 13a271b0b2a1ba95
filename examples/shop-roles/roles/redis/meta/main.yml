dependencies:
  - {role: packages, packages_wanted: [redis-server]}
