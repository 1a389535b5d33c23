"""On PYTHONPATH, this makes workers misbehave on documents with certain ids.

`segfault` and `raise` do what they say. `hold:PATH` writes its pid to PATH.pid and waits for PATH.go.
`loop` never ends, and IMPATIENT in the environment shortens the time limits: `STEP_SECONDS=1`.
The text `spin` keeps its parser busy for ever.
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
    while document.id == "loop":
        time.sleep(0.05)
    if document.id.startswith("hold:"):
        path = document.id.removeprefix("hold:")
        Path(f"{path}.new").write_text(str(os.getpid()))
        Path(f"{path}.new").rename(f"{path}.pid")
        while not Path(f"{path}.go").exists():
            time.sleep(0.05)
    return document


def set_traps(module):
    stream = module.Annotator.stream
    module.Annotator.stream = lambda self, documents: stream(self, map(spring, documents))


def set_parser_trap(module):
    record = module.InputFile.record

    def trapped(file, position, text, **rest):
        while text == "spin":
            pass
        return record(file, position, text, **rest)

    module.InputFile.record = trapped


def shorten_limits(module):
    for setting in os.environ.get("IMPATIENT", "").split():
        name, seconds = setting.split("=")
        setattr(module, name, float(seconds))


PATCHES = {
    "annotator.pipeline.annotator": set_traps,
    "annotator.runtime.heartbeat": shorten_limits,
    "annotator.inputs.file": set_parser_trap,
}


class Finder:
    """Patches the pipeline as it is imported, so that Ray's own processes load none of it."""

    def find_spec(self, name, path, target=None):
        if name not in PATCHES:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            PATCHES[name](module)

        spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, Finder())
