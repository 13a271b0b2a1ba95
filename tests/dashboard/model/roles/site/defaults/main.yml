site_names: [shop]
site_limits: { workers: 2 }
