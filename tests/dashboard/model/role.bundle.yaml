applications:
  site: { role: ./roles/site, num_units: 1 }
