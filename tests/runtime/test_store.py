"""What a job asks of an object store, and how it bears the store's errors."""

import pickle

import pytest
from corpus_support import MODEL, row_of, shard_files
from faults_support import TINY, command
from runtime_support import ONE_A_SHARD, write_texts
from store_support import FAULTS

from annotator.corpus import layout
from annotator.corpus.commit import commit
from annotator.corpus.records import ShardRecord, read_record
from annotator.corpus.storage import Storage
from annotator.corpus.writer import WriteFailed, Writer
from annotator.plumbing import store
from annotator.text.document import Document


@pytest.fixture
def waits(monkeypatch):
    """The seconds that requests have waited, on a clock that only their waiting moves."""
    waits = []
    monkeypatch.setattr(store, "sleep", waits.append)
    monkeypatch.setattr(store, "monotonic", lambda: sum(waits))
    return waits


@pytest.fixture
def run(s3, proxy):
    writer = Writer(Storage.at(s3), "00000001-aaaaaaaa")
    writer.open()
    proxy.reset()
    return writer


def sent(value):
    return pickle.loads(pickle.dumps(value))


def test_starting_a_worker_asks_nothing(run, proxy):
    sent(run.for_worker())
    assert proxy.requests == []


def test_a_commit_takes_eight_round_trips_and_its_record_comes_last(run, proxy):
    files = shard_files([row_of(Document("a", "Ala ma kota"))])
    facts = {"shard": 0, "run": run.run, "content": "", "model": MODEL, "removals": 0, "engine": "onnx"}
    record = ShardRecord(**facts, seconds={}, **files.description())
    proxy.in_lockstep([6, 2, 1, 4, 1, 6, 6, 6])
    commit(run.for_worker(), record, files.files)
    assert proxy.rounds_left == []
    placed = [path for method, path in proxy.requests if method == "PUT" and layout.WRITERS not in path]
    assert [path.endswith(layout.record_file(0)) for path in placed] == [True, *[False] * 4, True]
    proxy.reset()
    assert read_record(run.storage, 0) == record
    assert list(run.storage.entries(layout.WRITERS)) == [f"{run.run}.open"]


def test_many_requests_go_side_by_side(run, proxy):
    proxy.in_lockstep([store.N_CONNECTIONS])
    assert not any(run.storage.map(run.storage.has_file, map(str, range(store.N_CONNECTIONS))))


@pytest.mark.parametrize("fault", FAULTS)
def test_each_kind_of_request_survives_each_kind_of_error(run, proxy, waits, fault):
    worker = sent(run.for_worker())
    files = {"folder/short": b"abc", "folder/long": b"abc" * 1000}
    proxy.fail_each_request_once(fault)
    worker.publish(files)
    assert {name: worker.storage.read(name) for name in files} == files
    assert list(worker.storage.entries("folder")) == ["long", "short"]
    assert not worker.storage.exists("absent")


def test_a_file_in_several_parts_survives_an_error_in_each(run, proxy, waits):
    proxy.fail_each_request_once("too many")
    run.storage.write("large", bytes(11 * 2**20))
    assert run.storage.info("large").size == 11 * 2**20


def test_a_job_goes_on_though_each_of_its_requests_fails(s3, proxy, waits, tmp_path):
    source = write_texts(tmp_path / "a.jsonl", 2)
    Storage.at(s3).write("in/a.jsonl", source.read_bytes())
    proxy.fail_each_request_once("too many")  # Arrow itself repeats these only for a HEAD.
    command("run", f"{s3}/in/", "--output", f"{s3}/out", "--model", TINY, *ONE_A_SHARD)
    assert "2 records read = 2 annotated + 0 rejected" in command("verify", f"{s3}/out")
    assert len(waits) > 20


def test_a_commit_outlasts_two_minutes_of_errors(run, proxy, waits):
    proxy.reset(lambda _: "too many" if sum(waits) < 120 else None)
    sent(run.for_worker()).publish({"file": b"content"})
    assert run.storage.read("file") == b"content"
    assert 120 <= sum(waits) <= 125


def test_a_store_that_stays_away_is_waited_for_once(run, proxy, waits):
    proxy.reset(lambda _: "too many")
    for _ in range(2):
        with pytest.raises(WriteFailed, match="429"):
            run.publish({"file": b"content"})
    assert store.PATIENCE_SECONDS < sum(waits) <= store.PATIENCE_SECONDS + 5


def test_a_refusal_and_a_file_that_has_gone_are_not_waited_for(run, proxy, waits):
    run.storage.write("short", b"abc")
    with run.storage.open("short") as file:
        run.storage.delete("short")
        with pytest.raises(FileNotFoundError):
            file.read()
    proxy.reset(lambda _: "denied")
    with pytest.raises(WriteFailed, match="ACCESS_DENIED"):
        run.publish({"file": b"content"})
    assert waits == []
