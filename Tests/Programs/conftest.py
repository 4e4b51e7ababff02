"""Drives the built program as editors and controllers do. tools/test runs these with pytest."""

import json
import os
import queue
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TWINSHADE = os.environ.get("TWINSHADE", str(ROOT / ".build/debug/twinshade"))


class Peer:
    """A server, spoken to in raw frames."""

    def __init__(self, *words, environment=None):
        self.process = subprocess.Popen(
            [TWINSHADE, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self.arrivals = queue.Queue()
        self.passed = []
        self.count = 0
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            self.arrivals.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def take(self, matches):
        """The first message that matches, even if it came before others that have been taken."""
        while not any(map(matches, self.passed)):
            self.passed.append(self.arrivals.get(timeout=60))
        return self.passed.pop(next(index for index, message in enumerate(self.passed) if matches(message)))


@pytest.fixture
def peer():
    started = []

    def start(*words, **options):
        started.append(Peer(*words, **options))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()
