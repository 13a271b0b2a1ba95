dependencies:
  - {role: packages, packages_wanted: [haproxy]}
