"""What the speed benchmarks share."""

import io
import json
from itertools import islice
from time import process_time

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
