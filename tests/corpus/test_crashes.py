"""`kill -9` at every single write, rename and delete, and a disk that fills at every single write."""

import errno
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from corpus_support import build, contents, remove, rows, twenties, write_jsonl
from support import ROOT, search_path

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.corpus.storage import Storage
from annotator.errors import UserError

TEXTS = twenties("a", 4)


def killed_copies(action, source, start, tmp_path):
    script = Path(__file__).with_name("kill_at_each_step.py")
    command = [sys.executable, script, action, source, start, tmp_path / "killed"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path(f"{ROOT}:{ROOT}/tests")}, check=True)
    copies = sorted((tmp_path / "killed").iterdir())
    assert len(copies) > 12
    return copies


def committed(folder):
    return {int(path.stem) for path in folder.glob("job/shards/*.json") if path.stat().st_size}


def assert_whole(folder, expected):
    assert contents(folder) == expected
    assert verify(Corpus.open(folder)) == []
    assert list(folder.glob("job/writers/*")) == []


def test_a_killed_first_run_resumes_to_the_same_bytes(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [*TEXTS.items(), ("a0", "powtórka")])
    build([source], tmp_path / "calm")
    (tmp_path / "empty").mkdir()
    for folder in killed_copies("run", source, tmp_path / "empty", tmp_path):
        ids, done = rows(folder, "documents", "doc_id"), committed(folder)
        assert len(ids) == len(set(ids))
        assert build([source], folder) == sorted({0, 1, 2} - done)
        assert_whole(folder, contents(tmp_path / "calm"))


def test_a_killed_redo_never_vouches_for_a_mix_of_files(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", TEXTS)
    build([source], tmp_path / "start")
    write_jsonl(source, TEXTS | {"a1": TEXTS["a1"].upper()})
    copies = killed_copies("run", source, tmp_path / "start", tmp_path)
    write_jsonl(source, TEXTS)  # Going back makes the old record current again, if it still stands.
    for folder in copies:
        assert not any(fault.startswith("shard") for fault in verify(Corpus.open(folder)))
        build([source], folder, redo=True)
        assert_whole(folder, contents(tmp_path / "start"))


def test_a_killed_removal_is_finished_without_the_input(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", TEXTS)
    build([source], tmp_path / "start")
    source.unlink()
    *copies, calm = killed_copies("remove", source, tmp_path / "start", tmp_path)
    assert rows(calm, "documents", "doc_id") == ["a0", "a2", "a3"]
    for folder in copies:
        remove(folder, "a1")
        assert_whole(folder, contents(calm))


class Filling(Storage):
    writes_left = 0

    def write(self, name, content):
        self.writes_left -= 1
        super().write(name, content if self.writes_left >= 0 else b"")
        if self.writes_left < 0:
            raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_stops_the_job_and_loses_nothing(tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", TEXTS)
    build([source], tmp_path / "calm")
    for room in itertools.count():
        storage = Filling.at(tmp_path / str(room))
        storage.writes_left = room
        try:
            build([source], storage)
            break
        except (UserError, OSError) as error:
            assert "No space left" in str(error)
        assert list(tmp_path.glob(f"{room}/job/writers/*")) == []
        build([source], tmp_path / str(room))
        assert_whole(tmp_path / str(room), contents(tmp_path / "calm"))
    assert room > 10


@pytest.mark.parametrize("name", ["00000000.json", "00000000.ids", "00000000.digests"])
def test_a_damaged_plan_is_named(tmp_path, name):
    build([write_jsonl(tmp_path / "a.jsonl", TEXTS)], tmp_path / "out")
    (tmp_path / "out/job/plan" / name).write_bytes(b"{")
    with pytest.raises(UserError, match=f"{name} is missing or damaged"):
        verify(Corpus.open(tmp_path / "out"))
