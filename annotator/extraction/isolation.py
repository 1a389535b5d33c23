"""Runs extractors in child processes, so that a crash, a hang or a bomb costs one document."""

import atexit
import hashlib
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from annotator.errors import InputError, UserError
from annotator.extraction.child import Refusal, Request
from annotator.extraction.result import Extracted

MAX_SECONDS = 60.0

_MAX_KEPT_PAGES = 1 << 19  # Of 4 KiB.
_KEPT_LOCK = threading.Lock()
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
    request = pickle.dumps(Request(module, arguments, max_chars, MAX_SECONDS))
    key = hashlib.sha256(request).digest()
    with _KEPT_LOCK:
        kept = _kept().execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone()
    answer = pickle.loads(kept[0]) if kept else _answer(request)
    if isinstance(answer, UserError):
        raise answer
    if not kept:
        with _KEPT_LOCK, suppress(sqlite3.OperationalError):  # It is full.
            _kept().execute("REPLACE INTO answers VALUES (?, ?)", (key, pickle.dumps(answer)))
    if isinstance(answer, Refusal):
        raise InputError(*answer)
    return answer


@cache
def _kept() -> sqlite3.Connection:
    """A job reads each input twice, to plan it and to annotate it. Answers wait in a nameless file."""
    database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
    database.execute(f"PRAGMA max_page_count = {_MAX_KEPT_PAGES}")
    database.execute("CREATE TABLE answers (key PRIMARY KEY, answer)")
    atexit.register(database.close)
    return database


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
