"""The process in which the libraries run. It answers pickled requests until its input ends."""

import faulthandler
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from annotator.errors import InputError, UserError
from annotator.extraction.result import Extracted

MAX_MEMORY = 2 << 30
# A library that waits for ever uses no CPU time. A busy machine must not be taken for that.
_WALL_SECONDS_PER_CPU_SECOND = 30


class Request(NamedTuple):
    """A call of the `extract` function of a module."""

    module: str
    arguments: tuple[Any, ...]
    max_chars: int
    max_seconds: float


class Refusal(NamedTuple):
    """An InputError, in a form that can be pickled."""

    reason: str
    message: str


def _answer(request: Request) -> Extracted | Refusal | UserError:
    try:
        extract = import_module(request.module).extract
        signal.setitimer(signal.ITIMER_PROF, request.max_seconds)  # Its signal ends the process.
        faulthandler.dump_traceback_later(_WALL_SECONDS_PER_CPU_SECOND * request.max_seconds, exit=True)
        extracted: Extracted = extract(*request.arguments)
    except InputError as fault:
        return Refusal(fault.reason, str(fault))
    except ImportError as error:
        return UserError(f"a library for reading is missing ({error}); install annotator again")
    except MemoryError:
        return Refusal("too_large", f"reading it takes over {MAX_MEMORY >> 30} GiB of memory")
    except RecursionError:
        return Refusal("too_deep", "it is nested too deeply")
    except Exception as error:  # Damage may surface as any exception.
        return Refusal("corrupt", f"the file is damaged or is not what its name says: {error}")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()
    if len(extracted.text) > request.max_chars:
        return Refusal(
            "too_large", f"over the limit of {request.max_chars:,} characters (--max-document-chars)"
        )
    return extracted


def serve() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The limit is lower already, or the system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    answer: object = "ready"
    with suppress(EOFError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            answer = _answer(pickle.load(sys.stdin.buffer))
