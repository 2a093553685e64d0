"""Runs the Pub/Sub example, and promotes a model under it: python pubsub_user.py SERVER FOLDER

It prints the ID and the tag of each message that comes out.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from google.cloud import pubsub

import hmmcore
from tagbeam.registry.pointer import POINTER, Pointer

EXAMPLE = Path(__file__).parents[2] / "examples/pubsub_stream.py"
TOPICS, SUBSCRIPTIONS = "projects/tagbeam-test/topics/", "projects/tagbeam-test/subscriptions/"
folder = Path(sys.argv[2])


def promote(tag):
    hmmcore.train([[("x", tag)]]).save(folder / tag)
    (folder / "next").write_bytes(Pointer(ord(tag), tag).to_bytes())
    (folder / "next").replace(folder / POINTER)


def answer_to(number):
    publisher.publish(TOPICS + "texts", b"x", id=str(number)).result()
    while stream.poll() is None:
        for each in subscriber.pull(
            subscription=SUBSCRIPTIONS + "tagged", max_messages=1
        ).received_messages:
            subscriber.acknowledge(subscription=SUBSCRIPTIONS + "tagged", ack_ids=[each.ack_id])
            (word,) = json.loads(each.message.data)["words"]
            print(each.message.attributes["id"], word["tag"])
            return word["tag"]
    sys.exit("The stream ended.")


with subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
    os.environ["PUBSUB_EMULATOR_HOST"] = server.stdout.readline().decode().strip()
    publisher, subscriber = pubsub.PublisherClient(), pubsub.SubscriberClient()
    for name in ("texts", "tagged"):
        publisher.create_topic(name=TOPICS + name)
        subscriber.create_subscription(name=SUBSCRIPTIONS + name, topic=TOPICS + name)
    promote("A")
    places = folder, SUBSCRIPTIONS + "texts", TOPICS + "tagged"
    stream = subprocess.Popen(
        [sys.executable, EXAMPLE, *places, "--runner=BundleBasedDirectRunner"]
    )
    try:
        answer_to(0)
        promote("B")
        for number in range(1, 30):
            if answer_to(number) == "B":
                break
            time.sleep(0.2)
    finally:
        stream.kill()
