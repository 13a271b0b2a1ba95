"""Gives each of moto's instances a server, and does there what cloud-init would."""

import base64
import json
from shlex import quote

PREPARATION = """
useradd --create-home --password '*' --shell {shell} {name}
echo {name} {sudo} >>/etc/sudoers
install -d --owner={name} /home/{name}/.ssh
echo {key} >/home/{name}/.ssh/authorized_keys
rm /etc/ssh/ssh_host_ed25519_key
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
systemctl try-restart ssh
ip route add default dev eth0
"""


def account_in(user_data):
    marker, config = base64.b64decode(user_data).decode().split("\n", 1)
    assert marker == "#cloud-config"
    default, account = json.loads(config)["users"]
    assert default == "default"
    account["key"] = "\n".join(account.pop("ssh_authorized_keys"))
    return {name: quote(value) for name, value in account.items()}


class Machines:
    """The test's own process boots and ends the servers, if it has made the pipes for asking."""

    def __init__(self, folder):
        self.orders, self.answers = folder / "orders", folder / "answers"
        self.inits = {}

    def ask(self, *order):
        self.orders.write_text(json.dumps(order) + "\n")
        with self.answers.open() as answers:
            return json.loads(answers.readline())

    def launch(self, instance, user_data):
        script = PREPARATION.format(**account_in(user_data))
        for address in (instance.findtext("privateIpAddress"), instance.findtext("ipAddress")):
            if address:
                script += f"ip address add {address}/32 dev eth0\n"
        if self.orders.exists():
            self.inits[instance.findtext("instanceId")] = self.ask("boot", script)

    def end(self, instance):
        if instance in self.inits:
            self.ask("end", self.inits.pop(instance))
