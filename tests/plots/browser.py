"""Headless Chromium, driven by its DevTools protocol over a pipe."""

import json
import os
import select
import subprocess
import sys

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1200,900"
)
# Chromium reads commands from descriptor 3 and answers on 4.
LAUNCH = "import os, sys; os.dup2(0, 3); os.dup2(1, 4); os.dup2(2, 1); os.execv(sys.argv[1], sys.argv[1:])"


class Browser:
    def __init__(self, program, profile):
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCH, program, *FLAGS.split(), *as_root, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.events, self._unread, self._session = [], b"", {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log", "Runtime":
            self.send(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()  # which tells it to quit
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def send(self, method, **params):
        command = {"id": 1, "method": method, "params": params} | self._session
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while "id" not in (message := self._read()):
            self.events.append(message)
        return message["result"]

    def _read(self):
        while b"\0" not in self._unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has stopped"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired") or self.run("document.readyState") != "complete":
            self.events.append(self._read())

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def run(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def click(self, selector):
        box = "(e.scrollIntoView({block: 'center'}), e.getClientRects()[0].toJSON())"
        (found,) = self.each(selector, box)
        where = {"x": found["x"] + found["width"] / 2, "y": found["y"] + found["height"] / 2}
        for kind in "mousePressed", "mouseReleased":
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **where)
