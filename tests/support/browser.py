"""Open a page in a real browser that can reach no network."""

import json
import os
import re
import shutil
import subprocess

import pytest

needs_browser = pytest.mark.browser
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync
--allow-file-access-from-files --virtual-time-budget=9000"""


def probe(path, script, folder, width=1200):
    """Open the page alone in `folder`, and return the value of a script that sees it as `page`."""
    shutil.copy(path, folder / "page.html")
    (folder / "frame.html").write_text(f"""<iframe src=page.html width={width} height=700></iframe>
        <script>onload = async () => document.body.textContent = JSON.stringify(
            await (async page => {{ {script} }})(frames[0].document))</script>""")
    flags = [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, "--dump-dom", (folder / "frame.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return json.loads(re.search("<body>(.*)</body>", shown.stdout)[1])
