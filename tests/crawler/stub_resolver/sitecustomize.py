"""Stands in for DNS in the processes that a crawler test starts. It answers with loopback addresses or not at all.

STUB_HOSTS maps each name to its answers in turn, the last of which repeats.
"""

import json
import os
import socket

# The database server may be named localhost.
ANSWERS = {"localhost": ["127.0.0.1"]} | json.loads(os.environ.get("STUB_HOSTS", "{}"))
real_getaddrinfo = socket.getaddrinfo


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    answers = ANSWERS.get(host, [host])
    address = answers.pop(0) if len(answers) > 1 else answers[0]
    found = real_getaddrinfo(address, port, family, type, proto, flags | socket.AI_NUMERICHOST)
    if not all(answer[4][0].removeprefix("::ffff:").startswith("127.") for answer in found):
        raise socket.gaierror(socket.EAI_NONAME, "not a loopback address")
    return found


socket.getaddrinfo = getaddrinfo
