"""Drive a real Chromium, which can reach no network, through its DevTools protocol on a pipe."""

import base64
import itertools
import json
import os
import shutil
import subprocess
import time

DESKTOP, PHONE = (1280, 800), (375, 667)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe"""
#: What a script may use. `isInView` is true if nothing hides or covers the middle of an element.
PRELUDE = """
const one = selector => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const text = element => element.textContent.trim().replace(/\\s+/g, " ");
const settled = () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
const isInView = element => {
    const box = element.getBoundingClientRect();
    const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return element.contains(top) && box.left >= 0 && box.right <= innerWidth + 1;
};
"""


class Browser:
    """One tab. `folder` takes its profile, the page that it shows, and what it downloads."""

    def __init__(self, folder):
        self._folder, self._numbers, self._unread = folder, itertools.count(1), b""
        flags = [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += [f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
        on_pipe = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self._process = subprocess.Popen(
            ["sh", "-c", on_pipe, "sh", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        #: The addresses that the open page has asked for, and the errors of its scripts.
        self.requests, self.errors, self._session = [], [], {}
        self._send("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        tab = self._send("Target.createTarget", url="about:blank")
        self._session = self._send("Target.attachToTarget", **tab, flatten=True)
        for domain in "Page", "Network", "Runtime":
            self._send(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read1()
            assert more, "Chromium has ended"
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\0")
        if (message := json.loads(line)).get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"][:200])
        elif message.get("method") == "Runtime.exceptionThrown":
            self.errors.append(message["params"]["exceptionDetails"])
        return message

    def _send(self, method, **params):
        message = {"id": next(self._numbers), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != message["id"]:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, size=DESKTOP):
        """Show a copy of the page, away from any file beside it, on a screen of this size."""
        copy = self._folder / f"page{next(self._numbers)}.html"
        shutil.copy(path, copy)
        screen = {"width": size[0], "height": size[1], "mobile": size == PHONE}
        self._send("Emulation.setDeviceMetricsOverride", **screen, deviceScaleFactor=1)
        self.requests, self.errors = [], []
        self._send("Page.navigate", url=copy.as_uri())
        self.run("""
            if (document.readyState != "complete") await new Promise(done => onload = done);
            await settled();""")

    def run(self, script):
        """Return the value that the body of an async JavaScript function returns."""
        expression = f"(async () => {{ {PRELUDE} {script} }})()"
        answer = self._send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.run(f"return all({json.dumps(selector)}).map(text)")

    def click(self, selector):
        """Scroll to an element, and click its middle with the mouse."""
        x, y = self.run(f"""
            const element = one({json.dumps(selector)});
            element.scrollIntoView({{block: "center"}});
            await settled();
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];""")
        for kind in "mousePressed", "mouseReleased":
            self._send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.run("await settled()")

    def download(self, selector):
        """Click a link, and return the path of the file that the browser saves."""
        path = self._folder / self.run(f"return one({json.dumps(selector)}).download")
        path.unlink(missing_ok=True)
        self.click(selector)
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size):
            assert time.monotonic() < deadline, f"{path.name} was not saved"
            time.sleep(0.05)
        return path

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self._send("Page.captureScreenshot")["data"]))

    def close(self):
        self._process.communicate(timeout=60)  # Chromium ends when its pipe is closed
