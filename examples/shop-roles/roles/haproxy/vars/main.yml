haproxy_server_names: "servers:{{ haproxy_backends | map(attribute='name') | join(',') }}"
