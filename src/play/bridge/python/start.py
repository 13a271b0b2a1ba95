"""drover runs this with the Python of the user's Ansible, and talks to it on standard input."""

import importlib.util
import json
import os

OLDEST, NEWEST = (2, 14), (2, 20)


def problem_with_ansible() -> str:
    found = importlib.util.find_spec("ansible")
    if found is None or importlib.util.find_spec("ansible.release") is None:
        return "has no Ansible"
    from ansible.release import __version__

    if OLDEST <= tuple(int(part) for part in __version__.split(".")[:2]) <= NEWEST:
        return ""
    return "has ansible-core " + __version__


if problem := problem_with_ansible():
    # The answer to drover's greeting, if the run comes that far.
    answer = json.dumps({"value": problem}).encode()
    if os.read(0, 65536):
        os.write(0, len(answer).to_bytes(4, "big") + answer)
else:
    from drover_bridge.server import main

    main()
