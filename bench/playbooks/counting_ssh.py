#!/usr/bin/env python3
"""Stands in for ssh, and appends its connection's number of round trips to $ROUND_TRIPS.

A round trip is a turn of direction: bytes from the host that follow bytes to it.
"""

import os
import subprocess
import sys
import threading

asked = threading.Event()


def pass_requests(pipe):
    while request := os.read(sys.stdin.fileno(), 65536):
        asked.set()
        pipe.write(request)
        pipe.flush()
    pipe.close()


def pass_answers(pipe):
    """Returns the number of round trips."""
    trips = 0
    while answer := pipe.read1():
        if asked.is_set():
            asked.clear()
            trips += 1
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()
    return trips


ssh = subprocess.Popen(["ssh", *sys.argv[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
threading.Thread(target=pass_requests, args=[ssh.stdin], daemon=True).start()
count = pass_answers(ssh.stdout)
with open(os.environ["ROUND_TRIPS"], "a") as tally:
    print(count, file=tally)
sys.exit(ssh.wait())
