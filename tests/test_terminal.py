"""Escape codes in names and data reach a terminal as text."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

from annotator.plumbing.terminal import as_plain_text

NAME = "a\x1b]0;title\x07\x1b[8m\x9b2J\r"
SPELT = r"a\u001b]0;title\u0007\u001b[8m\u009b2J"


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([sys.executable, *arguments], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output so.
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    return shown.decode()


def test_errors_and_tables(tmp_path):
    path = tmp_path / f"{NAME}.iob"
    error = on_a_terminal("-m", "annotator", "treebank", "stats", path)
    path.write_text("Jan O\n\nEwa\n")
    table = on_a_terminal("-m", "annotator", "treebank", "stats", path)
    assert (error.count(SPELT), table.count(SPELT)) == (1, 2)
    assert not set("\x1b\x07\x9b") & set(error + table)


def test_lines_above_a_live_bar():
    script = (
        "import sys; from annotator.plumbing.progress import Display\n"
        "from annotator.plumbing.terminal import guard_output; guard_output()\n"
        "with Display() as display: display.say(sys.argv[1])"
    )
    shown = on_a_terminal("-c", script, NAME.replace("\x07", ""))
    assert SPELT.replace(r"\u0007", "") in shown and "\x1b]0" not in shown
    assert "\x1b[?25l" in shown  # The bar's own codes still work.


def test_printed_json_keeps_its_meaning():
    printed = as_plain_text(json.dumps(NAME, ensure_ascii=False))
    assert printed.isprintable() and json.loads(printed) == NAME
