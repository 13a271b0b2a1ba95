requires_ansible: ">=2.14"
action_groups:
  tills: [till]
plugin_routing:
  modules:
    register: {redirect: demo.shop.till}
