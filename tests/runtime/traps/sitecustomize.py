"""On PYTHONPATH, this makes workers misbehave on documents with certain ids.

`segfault` and `raise` do what they say. `hold:PATH` writes its pid to PATH.pid and waits for PATH.go.
"""

import os
import resource
import signal
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path


def spring(document):
    if document.id == "segfault":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV)
    if document.id == "raise":
        raise IndexError("list index out of range")
    if document.id.startswith("hold:"):
        path = document.id.removeprefix("hold:")
        Path(f"{path}.new").write_text(str(os.getpid()))
        Path(f"{path}.new").rename(f"{path}.pid")
        while not Path(f"{path}.go").exists():
            time.sleep(0.05)
    return document


class Finder:
    """Patches the pipeline as it is imported, so that Ray's own processes load none of it."""

    def find_spec(self, name, path, target=None):
        if name != "annotator.pipeline.annotator":
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            stream = module.Annotator.stream
            module.Annotator.stream = lambda self, documents: stream(self, map(spring, documents))

        spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, Finder())
