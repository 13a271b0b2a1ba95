argument_specs:
  main:
    options:
      haproxy_port:
        type: int
        description: The TCP port that the shop answers on.
      haproxy_balance:
        choices: [roundrobin, leastconn, source]
        description: How a server is chosen for a visit.
      haproxy_backends:
        type: list
        description: The servers. Each has a name, an address, and a port in its data.
