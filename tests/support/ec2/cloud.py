"""usage: cloud.py MOTO_SERVER FOLDER

Runs moto behind a front, and prints the front's port. Then it obeys one line of JSON at a time and
answers each with another, until its input ends. cloud.hpp gives the orders.
"""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import boto3
import jmespath
from front import Front
from machines import Machines

MOTO_PORT = 5000  # The network namespace is the test's own.


def start_moto(program):
    images = {"MOTO_AMIS_PATH": str(Path(__file__).with_name("images.json"))}
    return subprocess.Popen(
        ["setpriv", "--pdeathsig=KILL", program, "-H", "127.0.0.1", "-p", str(MOTO_PORT)],
        env=os.environ | images,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def await_moto(moto):
    said = b""
    while b"Running on" not in said:
        line = moto.stderr.readline()
        if not line:
            sys.exit(f"moto did not start: {said.decode()}")
        said += line
    threading.Thread(target=moto.stderr.read, daemon=True).start()


def rules_of(group):
    for rule in group["IpPermissions"]:
        words = [rule["IpProtocol"]]
        if rule["IpProtocol"] != "-1":
            ends = sorted({rule["FromPort"], rule["ToPort"]})
            words.append("-".join(map(str, ends)))
        sources = "[IpRanges[].CidrIp, Ipv6Ranges[].CidrIpv6, UserIdGroupPairs[].GroupId][]"
        for source in jmespath.search(sources, rule):
            yield " ".join([*words, "peers" if source == group["GroupId"] else source])


def rules_on(client, instance):
    listed = client.describe_instances(InstanceIds=[instance])
    ids = jmespath.search("Reservations[].Instances[].NetworkInterfaces[].Groups[].GroupId", listed)
    groups = client.describe_security_groups(GroupIds=ids)["SecurityGroups"]
    return [rule for group in groups for rule in rules_of(group)]


def obey(front, order):
    match order:
        case ["call", method, arguments, query]:
            answer = getattr(front.client, method)(**arguments)
            if method == "terminate_instances":
                front.machines.end(*arguments["InstanceIds"])
            return jmespath.search(query, answer)
        case ["requests", query]:
            return jmespath.search(query, front.requests)
        case ["rules_on", instance]:
            return rules_on(front.client, instance)
        case ["set", name, value]:
            setattr(front, name, value)
        case ["await_faults"]:
            if not front.changed.wait_for(lambda: not front.faults, timeout=100):
                raise TimeoutError(front.faults)
        case ["init_of", instance]:
            return front.machines.inits[instance]
        case _:
            raise ValueError(order)


def main(program, folder):
    moto = start_moto(program)
    try:
        client = boto3.client(
            "ec2",
            endpoint_url=f"http://127.0.0.1:{MOTO_PORT}",
            region_name="eu-west-1",
            aws_access_key_id="OBSERVER",
            aws_secret_access_key="none",
        )
        front = Front(MOTO_PORT, client, Machines(Path(folder)))
        await_moto(moto)
        threading.Thread(target=front.serve_forever, daemon=True).start()
        print(front.server_port, flush=True)
        for line in sys.stdin:
            with front.changed:
                print(json.dumps(obey(front, json.loads(line))), flush=True)
    finally:
        moto.kill()
        moto.wait()


main(*sys.argv[1:])
