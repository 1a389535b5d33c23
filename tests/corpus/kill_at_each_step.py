"""Runs one action on copies of a folder, killed at its first change to the storage, its second, and so on."""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import pyarrow as pa
from corpus_support import build, remove

from annotator.corpus.planning import planner
from annotator.corpus.storage import Storage
from annotator.text.language import language_of


class Doomed(Storage):
    changes_left = 0

    def _count(self):
        self.changes_left -= 1
        if self.changes_left < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def write(self, name, content):
        if not self.changes_left:
            super().write(name, content[: len(content) // 2])
        self._count()
        super().write(name, content)

    def move(self, name, new_name):
        self._count()
        super().move(name, new_name)

    def delete(self, name):
        self._count()
        super().delete(name)


def main(action, source, start, copies):
    planner.STEP_RECORDS = 1
    language_of("Once, and not in every child.")
    pa.array([1]).to_numpy()
    for step in itertools.count():
        folder = Path(copies, f"{step:03d}")
        shutil.copytree(start, folder)
        if not (child := os.fork()):
            storage = Doomed.at(folder)
            storage.changes_left = step
            remove(storage, "a1") if action == "remove" else build([source], storage, redo=True)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
