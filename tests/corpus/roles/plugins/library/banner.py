#!/usr/bin/python
import os
import pwd

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.shouting import shout

module = AnsibleModule(
    {"path": {"required": True}, "text": {"default": "hello"}}, supports_check_mode=True
)
path, text = module.params["path"], shout(module.params["text"])
if text == "NO!":
    module.fail_json(msg="refused", reason="rude")
changed = not os.path.exists(path)
if changed and not module.check_mode:
    with open(path, "w") as file:
        file.write(text)
module.exit_json(
    changed=changed,
    text=text,
    user=pwd.getpwuid(os.getuid()).pw_name,
    colour=os.environ.get("COLOUR"),
    ansible_facts={"banner_size": len(text)},
)
