"""Jobs as real processes, which tests watch, hold at a chosen document and kill."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from corpus_support import write_jsonl
from support import ROOT, search_path

from annotator.corpus.records import read_records
from annotator.corpus.storage import Storage

TRAPS = {"PYTHONPATH": search_path(ROOT / "tests/runtime/traps")}
PATIENCE = 300  # Seconds. Only a test that fails waits this long.

ONE_A_SHARD = ("--shard-chars", 50)
SENTENCES = [
    "Zgubiliśmy klucze do piwnicy, więc czekamy.",
    "Pociąg do Gdańska odjechał punktualnie.",
    "Na stole leżała mapa, obok stał kubek.",
]


def write_texts(path, count, special=()):
    """`special` gives some of the documents, by number, another id."""
    ids = {number: f"d{number}" for number in range(count)} | dict(special)
    return write_jsonl(path, {doc_id: SENTENCES[number % 3] for number, doc_id in ids.items()})


def wait_for(condition, process=None):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert process is None or process.poll() is None, f"it ended early: {getattr(process, 'log', '')}"
        assert time.monotonic() < deadline, getattr(process, "log", "")
        time.sleep(0.1)
    return result


def commits(output):
    """The run that committed each shard."""
    return {record.shard: record.run for record in read_records(Storage.at(output))}


def kill_all(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE or not process.is_running()
    return True


class Hold:
    """A document at which a worker stops until it is released."""

    def __init__(self, path):
        self.id, self._path = f"hold:{path}", path

    def worker(self, job):
        """Waits until one is held. The next call waits for another."""
        file = Path(f"{self._path}.pid")
        wait_for(file.exists, job)
        pid = int(file.read_text())
        file.unlink()
        return psutil.Process(pid)

    def release(self):
        Path(f"{self._path}.go").touch()


class Job(psutil.Popen):
    """`annotator run` in the background, in a process group of its own as under a shell."""

    def __init__(self, folder, *arguments, env=None, **options):
        self._log = folder / f"job{time.monotonic_ns()}.log"
        self._seen = []
        with self._log.open("w") as log:
            command = [sys.executable, "-m", "annotator", "run", *map(str, arguments)]
            env = os.environ | TRAPS | (env or {})
            # A test runner started in the background ignores Ctrl-C, and its children would too.
            options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
            super().__init__(command, stdout=log, stderr=log, env=env, start_new_session=True, **options)

    @property
    def log(self):
        return self._log.read_text()

    def family(self):
        """Its descendants, which are also killed at the end if they outlive it."""
        with suppress(psutil.NoSuchProcess):
            self._seen += [child for child in self.children(recursive=True) if child not in self._seen]
        return self._seen

    def finish(self, status=0):
        assert self.wait(PATIENCE) == status, self.log
        assert "Traceback" not in self.log

    def __exit__(self, *_):
        kill_all([self, *self.family()])
        self.wait(PATIENCE)


@contextmanager
def s3_server():
    """Yields the variables that reach a real S3 server on loopback, which has the bucket `bucket`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(command, env=os.environ | variables, **quiet)

    def make_bucket():
        request = urllib.request.Request(f"{variables['AWS_ENDPOINT_URL']}/bucket", method="PUT")
        with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request):
            return True
        return False

    try:
        wait_for(make_bucket, server)
        yield variables
    finally:
        server.kill()
        server.wait()
