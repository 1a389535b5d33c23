"""Starting a private Ray, or joining a cluster. Ray is imported only after its environment is set."""

import os
import secrets
import shutil
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from annotator.errors import UserError

_OBJECT_STORE_BYTES_A_WORKER = 128 * 2**20
# Ray refuses more on macOS, and over 10 GB where /dev/shm is small. Past it, objects spill to the disk.
_MOST_OBJECT_STORE_BYTES = 2 * 2**30 if sys.platform == "darwin" else 10**10
# Ray's sockets lie under its folder, and a socket's path holds about a hundred bytes.
_LONGEST_TEMPORARY_PATH = 20
# Ray keeps the first token that a process gives it, so all its jobs must share one.
_TOKEN = secrets.token_hex(32)
USER_HOME = "ANNOTATOR_USER_HOME"


def private_environment(home: Path) -> dict[str, str]:
    """Variables that keep Ray on loopback, away from outside addresses, and out of the user's home."""
    # Without this file Ray probes the clouds' metadata addresses, even with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        USER_HOME: str(Path.home()),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Despite its name, this is what keeps Linux on loopback.
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
        "RAY_worker_niceness": "0",  # At Ray's 15, any other busy process would starve the workers.
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under `uv run` Ray would copy the whole working directory.
    }


@contextmanager
def own_ray(n_workers: int, n_gpus: int) -> Iterator[None]:
    parent = tempfile.gettempdir()
    home = Path(
        tempfile.mkdtemp(prefix="ray", dir=parent if len(parent) <= _LONGEST_TEMPORARY_PATH else "/tmp")
    )
    before = dict(os.environ)
    os.environ.update(private_environment(home))
    try:
        with _connected(
            address="local",
            num_cpus=n_workers,
            num_gpus=n_gpus,
            include_dashboard=False,
            object_store_memory=min((n_workers + 1) * _OBJECT_STORE_BYTES_A_WORKER, _MOST_OBJECT_STORE_BYTES),
            _temp_dir=str(home),
        ):
            os.environ["HOME"] = os.environ[USER_HOME]  # S3 credentials may lie there.
            yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        shutil.rmtree(home, ignore_errors=True)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    if address != "auto":
        _require_listener(address)
    with _connected(address=address):
        yield


def _require_listener(address: str) -> None:
    """Ray itself would retry for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if "://" in address or not (parts.hostname and parts.port):
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except ValueError:
        raise UserError(
            f"--address must be the head node's HOST:PORT, or auto on a node; got {address}"
        ) from None
    except OSError as error:
        raise UserError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error


def _without_needless_services() -> ExitStack:
    """A job needs no autoscaler, dashboard or copier of logs. Each is a process, and `init` has no switch."""
    from unittest import mock

    stack = ExitStack()
    for start in ("start_monitor", "start_api_server", "start_log_monitor"):
        with suppress(ImportError, AttributeError):  # A Ray with other names is only slower to start.
            stack.enter_context(mock.patch(f"ray._private.node.Node.{start}"))
    return stack


@contextmanager
def _connected(**options: Any) -> Iterator[None]:
    """Ray starts in its own thread, where it takes over no signal and no interrupt leaves it half started."""
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"  # That one would take SIGTERM from any thread.
    os.environ["RAY_COLOR_PREFIX"] = "0"  # Ray's notice of a lost node would show its escape codes as text.
    started: Future[None] = Future()
    ended = threading.Event()

    def start() -> None:
        try:
            import ray

            with _without_needless_services():
                ray.init(logging_level="error", log_to_driver=False, **options)
            started.set_result(None)
        except BaseException as error:
            started.set_exception(error)
        ended.wait()  # Ray's processes are killed when the thread that started them ends.

    is_own = options["address"] == "local"
    threading.Thread(target=start, daemon=True).start()
    try:
        if error := started.exception():
            action = "start Ray" if is_own else f"join Ray at {options['address']}"
            raise UserError(f"cannot {action}: {error}") from error
        yield
    finally:
        if is_own or started.done():  # Joining starts no process, so it need not be waited for.
            started.exception()
            import ray

            ray.shutdown()
        ended.set()
