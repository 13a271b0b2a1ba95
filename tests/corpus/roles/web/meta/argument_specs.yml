argument_specs:
  main:
    short_description: A web server
    options:
      number: {type: int}
