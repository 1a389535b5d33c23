"""The driver's decisions, apart from any process."""

from collections import Counter

import pytest

from annotator.corpus.runs import RunRecord, StageTime
from annotator.corpus.shard_input import ShardInput
from annotator.corpus.status import STAGES, bottleneck
from annotator.errors import UserError
from annotator.inputs import Record
from annotator.runtime import machine
from annotator.runtime.estimate import sample_inputs
from annotator.runtime.task import ShardFailed, Task
from annotator.runtime.worker import Annotate, Blame, Fault
from annotator.text.document import Document


def task_of(*ids):
    return Task(ShardInput(0, "", 0, [Record(Document(doc_id, "Tekst."), "a.jsonl", 1) for doc_id in ids]))


def settle(task, crashes, blame=Blame.WORKER):
    """Drive a task to its end. `crashes` says whether a try with those ids does. Returns how many did."""
    for n_crashes in range(100):
        while True:
            request = task.request()
            whole = isinstance(request, Annotate)
            documents = [record.document for record in request.shard.records] if whole else [request.document]
            if crashes({document.id for document in documents}):
                task.failed(Fault(blame, "it died"))
                break
            if whole:
                return n_crashes
            task.passed()
    raise AssertionError("the tries have no bound")


@pytest.mark.parametrize(("blame", "tries"), [(Blame.WORKER, 5), (Blame.ENCODER, 5), (Blame.NODE, 25)])
def test_a_crashing_record_is_found_in_a_bounded_number_of_tries(blame, tries):
    task = task_of("a", "bad", "c")
    assert settle(task, lambda ids: "bad" in ids, blame) == tries
    assert task.shard.rejected()["doc_id"].to_pylist() == ["bad"]


def test_a_few_unlucky_kills_reject_nothing():
    task, luck = task_of("a", "b"), iter([True, True, True, True, False, True, False, False])
    settle(task, lambda _: next(luck))
    assert len(task.shard.records) == 2


def test_a_broken_installation_stops_the_job_and_rejects_nothing():
    task = task_of("a", "b")
    with pytest.raises(UserError, match="even a plain sentence"):
        settle(task, lambda _: True)
    assert len(task.shard.records) == 2


def test_a_shard_that_crashes_only_as_a_whole_is_given_up():
    with pytest.raises(ShardFailed):
        settle(task_of("a", "b"), lambda ids: len(ids) > 1)


def test_a_record_that_seems_to_kill_encoders_is_tried_with_nothing_else_in_flight():
    task, quiet = task_of("bad"), []
    settle(task, lambda ids: "bad" in ids and not quiet.append(task.must_run_alone), Blame.ENCODER)
    assert quiet == [False, False, False, True, True]


@pytest.mark.parametrize(
    ("encoders", "times", "expected"),
    [
        (0, [(1, 99), (40, 0), (140, 0), (15, 0), (4, 1)], "encode"),
        (0, [(95, 5), (40, 20), (140, 0), (15, 0), (4, 1)], "read"),
        (1, [(1, 99), (900, 0), (30, 70), (400, 50), (90, 10)], "prepare"),
        (1, [(1, 99), (900, 0), (97, 3), (400, 300), (90, 10)], "encode"),
        (1, [(1, 99), (200, 0), (20, 80), (100, 5), (20, 900)], "commit"),
    ],
)
def test_the_bottleneck(encoders, times, expected):
    stages = {
        name: StageTime(busy=busy, waiting=idle) for name, (busy, idle) in zip(STAGES, times, strict=True)
    }
    run = RunRecord(command="run", host="", pid=1, started=0, updated=0, encoders=encoders, stages=stages)
    assert bottleneck(run) == expected


def test_a_machine_with_gpus_and_no_torch(monkeypatch):
    monkeypatch.delenv(machine.IMITATE_GPU)
    monkeypatch.setattr(machine, "count_gpus", lambda: 2)
    monkeypatch.setattr(machine, "find_spec", lambda _: None)
    said = []
    assert machine.choose_gpus(None, said.append) == 0
    assert "torch extra" in said[0]
    with pytest.raises(UserError, match="--gpus needs torch"):
        machine.choose_gpus(1, said.append)


def test_an_estimate_samples_by_text_and_not_by_document():
    novel = Record(Document("novel", "x" * 4_000_000), "novel.txt", 1)
    notes = [Record(Document(str(number), "y" * 1000), "notes.jsonl", number) for number in range(4000)]
    survey = sample_inputs([novel, *notes], 1_000_000)
    assert (survey.documents, survey.characters, survey.shards) == (4001, 8_000_000, 5)
    drawn = Counter("".join(record.document.text for stretch in survey.stretches for record in stretch))
    assert drawn.total() == 400_000
    assert 0.2 <= drawn["x"] / drawn.total() <= 0.8


def test_a_gpu_that_is_missing_or_unusable_stops_the_job(monkeypatch):
    monkeypatch.delenv(machine.IMITATE_GPU)
    monkeypatch.setattr(machine, "count_gpus", lambda: 0)
    with pytest.raises(UserError, match="--gpus is 1, and this machine has 0"):
        machine.choose_gpus(1, print)
    monkeypatch.setattr(machine, "count_gpus", lambda: 1)
    monkeypatch.setattr(machine, "_PROBE", "raise RuntimeError('no kernel image')")
    with pytest.raises(UserError, match=r"no kernel image.*--gpus 0"):
        machine.choose_gpus(None, print)
