"""What the speed benchmarks share."""

import io
import json
import os
import subprocess
import sys
from itertools import islice
from time import monotonic, process_time

import click
import pyarrow as pa

from annotator.model.engine import LocalEngine


def read_texts(path, limit=None):
    """The texts of a JSON Lines file, which may be compressed."""
    with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in islice(lines, limit)]


class TimedEngine(LocalEngine):
    """Counts an engine's CPU seconds."""

    def __init__(self, engine):
        self.engine, self.seconds = engine, 0.0

    def run(self, batch):
        start = process_time()
        outputs = self.engine.run(batch)
        self.seconds += process_time() - start
        return outputs


def run_command(*arguments):
    """Runs `annotator`, and gives its wall seconds, CPU seconds and peak bytes of memory."""
    start = monotonic()
    command = [sys.executable, "-m", "annotator", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(messages)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return monotonic() - start, usage.ru_utime + usage.ru_stime, peak
