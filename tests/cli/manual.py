"""Runs the commands that the manual shows."""

import re
import subprocess

from harness import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def follow(page, folder, environment):
    """Runs a page's sh blocks as one script, and returns what it printed."""
    script = "\n".join(blocks(ROOT / page, "sh"))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-xc", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]
    return done.stdout
