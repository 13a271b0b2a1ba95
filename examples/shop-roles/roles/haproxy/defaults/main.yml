haproxy_port: 8080
haproxy_balance: roundrobin
haproxy_backends: []
