"""Runs extractors in child processes, so that a crash, a hang or a bomb costs one document."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from annotator.errors import InputError, UserError
from annotator.extraction.child import Refusal, Request
from annotator.extraction.result import Extracted

MAX_SECONDS = 60.0

_IDLE: list["_Child"] = []


class _Child:
    """Not one of `multiprocessing`, which would run the user's script again."""

    _process: Any

    def __init__(self) -> None:
        # With a fixed seed, a library that walks a set gives the same text in every run.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "PYTHONHASHSEED": "0"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {Request.__module__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            process_group=0,  # Ctrl-C is the parent's.
        )
        try:
            pickle.load(self._process.stdout)
        except EOFError:
            raise UserError(f"the process for reading documents did not start ({self.close()})") from None

    def ask(self, request: bytes) -> Any:
        self._process.stdin.write(request)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def close(self) -> int:
        """The exit status."""
        self._process.kill()
        self._process.stdout.close()
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        return int(self._process.wait())


def extract(module: str, *arguments: object, max_chars: int) -> Extracted:
    """The result of `extract(*arguments)` in a module. Raises InputError. Threads may call it at once."""
    answer = _answer(pickle.dumps(Request(module, arguments, max_chars, MAX_SECONDS)))
    if isinstance(answer, UserError):
        raise answer
    if isinstance(answer, Refusal):
        raise InputError(*answer)
    return answer


def _answer(request: bytes) -> Extracted | Refusal | UserError:
    # A death is blamed on the document only if a new process dies of it too.
    for is_retry in (False, True):
        child = _Child() if is_retry else _idle_child()
        try:
            answer: Extracted | Refusal | UserError = child.ask(request)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            if child.close() == -signal.SIGPROF:
                return Refusal("too_slow", f"reading it takes over {MAX_SECONDS:g} seconds of CPU time")
        except BaseException:
            child.close()
            raise
        else:
            _IDLE.append(child)
            return answer
    return Refusal("corrupt", "the library that reads it crashed, ran out of memory or hung")


def _idle_child() -> _Child:
    try:
        return _IDLE.pop()
    except IndexError:
        return _Child()


@atexit.register
def _close_children() -> None:
    while _IDLE:
        _IDLE.pop().close()
