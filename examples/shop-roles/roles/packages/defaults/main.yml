packages_wanted: []
