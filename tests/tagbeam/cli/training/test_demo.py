import re

WITHOUT_NETWORK = """
import os, sys
from tagbeam.cli import main

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(9)

sys.addaudithook(refuse)
main(["demo"])
"""


def test_the_demo_uses_no_network_and_prints_no_noise(python):
    process = python("-c", WITHOUT_NETWORK)
    shown, messages = process.communicate()
    assert process.returncode == 0, messages
    assert "Accuracy" in shown
    assert re.search(r"books +book +NOUN +Number=Plur", shown)
    openings = [line.split()[0] for line in messages.splitlines() if line]
    assert [word for word in openings if word != "Compiling"] == ["Training", "Trained", "Try"]
