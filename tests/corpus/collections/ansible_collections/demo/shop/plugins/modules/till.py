#!/usr/bin/python
import os
import pwd

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.demo.shop.plugins.module_utils.prices import RATE

module = AnsibleModule({"count": {"type": "int", "default": 1}, "currency": {}})
module.exit_json(
    total=f"{module.params['count'] * RATE} {module.params['currency']}",
    user=pwd.getpwuid(os.getuid()).pw_name,
)
