"""Reading on the workers gives what reading in one process does."""

import gzip
import random
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from corpus_support import contents, rows, twenties, write_jsonl, write_lines
from documents_support import response, warc_record
from faults_support import TINY, InlinePool, command
from inputs_support import json_lines, outline, tar_of, tei, tei_header, write, zip_of
from runtime_support import Job

from annotator.corpus.plan import Plan
from annotator.corpus.planning import planner
from annotator.corpus.reading import Wanted
from annotator.corpus.storage import Storage
from annotator.errors import UserError
from annotator.inputs import ReadOptions, discover, discovery, fetching, read, reading
from annotator.inputs.file import InputFile
from annotator.plumbing.progress import Display
from annotator.runtime import dispatcher, passes
from annotator.runtime.heartbeat import Steps
from annotator.runtime.pool import Member
from annotator.runtime.reading import spool, worker
from annotator.runtime.reading.reader import ParallelReader
from annotator.runtime.worker import Annotate, Blame, Fault

OPTIONS = ReadOptions()


class Shuffled:
    """Stands in for the dispatcher. Its real workers answer in a random order, and some of them are lost."""

    n_workers = 4

    def __init__(self, seed=0, losses=0.0):
        self.reader = ParallelReader(self, Display())
        self.reader.is_planning = seed % 2 == 0
        self.n_answers = Counter()
        self._chance, self._losses, self._workers, self._flying = random.Random(seed), losses, {}, {}
        for number in range(self.n_workers):
            self._start(is_local=not number)

    def turn(self, wait=True):
        self.reader.prepare()
        for member in self._workers:
            if member not in self._flying and (order := self.reader.take(member)):
                self._flying[member] = order
        assert self._flying or not wait, "it would wait for ever"
        if self._flying:
            member = self._chance.choice(list(self._flying))
            request, receive = self._flying.pop(member)
            self.n_answers[member] += 1
            is_lost = self._chance.random() < self._losses
            if is_lost:
                member.is_gone = True
                del self._workers[member]
                self._start(member.is_local)
            receive(Fault(Blame.NODE, "lost") if is_lost else self._workers[member].handle(request))

    def read(self, sources):
        self.reader.expect(Wanted(source, OPTIONS) for source in sources)
        return [item for source in sources for item in self.reader.read(source, OPTIONS)]

    def _start(self, is_local):
        self._workers[Member(is_local=is_local)] = worker.ReadingWorker(Steps(), is_local=is_local)


@pytest.fixture
def small_packets(monkeypatch):
    monkeypatch.setattr(worker, "PACKET_WEIGHT", 4000)
    monkeypatch.setattr(fetching, "SMALL_BYTES", 20_000)


@pytest.fixture
def parsed(monkeypatch):
    """How often each text has been made a record. One that starts with `crash` raises instead."""
    counts, record = Counter(), InputFile.record

    def counted(file, position, text, **rest):
        if text.startswith("crash"):
            raise IndexError("a parser's own fault")
        counts[text] += 1
        return record(file, position, text, **rest)

    monkeypatch.setattr(InputFile, "record", counted)
    return counts


def nkjp(count):
    files = {}
    for number in range(count):
        files[f"{number}/ann_words.xml"] = "<x/>"
        files[f"{number}/text.xml"] = tei(f"<p>Tekst {number}.</p>")
        files[f"{number}/header.xml"] = tei_header(f"Tytuł {number}")
    return files


def write_mixed(folder):
    inner = zip_of({"a.txt": "W środku.", "b.xml": "<TEI>", "c.xml.gz": gzip.compress(b"<TEI/>")[:-9]})
    write(folder / "a.tar.gz", gzip.compress(tar_of(nkjp(12) | {"inner.zip": inner, "d.png": "x"})))
    write(
        folder / "b.jsonl", json_lines(*({"text": f"Wiersz {number}. " * 40} for number in range(50))) + "{"
    )
    write(folder / "broken.tar", tar_of({"a.xml": "<TEI>"}))
    write(folder / "c.png", "x")
    write(folder / "empty.xml", "")
    write(folder / "f/text.xml", tei("<p>Z nagłówkiem.</p>"))
    write(folder / "f/header.xml", tei_header("Obok"))
    for number in range(9):
        write(folder / f"t{number}.txt", f"Plik {number}.")
    return discover([folder])


def in_one_process(sources):
    return [item for source in sources for item in read(source)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("free_bytes", [10**9, 6000, 0])
def test_any_order_of_answers_lost_workers_and_a_full_disk(
    tmp_path, small_packets, monkeypatch, seed, free_bytes
):
    monkeypatch.setattr(spool, "free_bytes", lambda: free_bytes)
    sources, workers = write_mixed(tmp_path), Shuffled(seed, losses=0.1)
    with closing(workers.reader):
        assert workers.read(sources) == workers.read(sources) == in_one_process(sources)
        assert workers.reader.has_dropped == (free_bytes < 10**9)
        assert workers.read(sources[::-2]) == in_one_process(sources[::-2])


def test_a_file_too_large_to_set_aside_gives_the_same(tmp_path, monkeypatch):
    sources = write_mixed(tmp_path)
    expected = in_one_process(sources)
    monkeypatch.setattr(reading, "MAX_UNPARSED_BYTES", 0)
    assert in_one_process(sources) == expected


def test_one_archive_is_parsed_once_and_by_all(tmp_path, small_packets, parsed, caplog):
    sources, workers = discover([write(tmp_path / "a.tar", tar_of(nkjp(30)))]), Shuffled()
    with closing(workers.reader):
        assert len(workers.read(sources)) == len(workers.read(sources)) == 30
    assert set(parsed.values()) == {1}
    assert len(workers.n_answers) == workers.n_workers
    assert "stand-off annotation are not read: 30" in caplog.text


def test_pages_without_ids_are_numbered_as_they_lie(tmp_path, small_packets):
    pages = [
        warc_record("a", response(b"", status="404 Not Found")),
        warc_record("b", b"Kot.", "resource", "text/plain"),
    ]
    content = b"".join(pages * 3).replace(b"WARC-Record-ID", b"Other")
    workers = Shuffled()
    with closing(workers.reader):
        found = workers.read(discover([write(tmp_path / "a.warc", content)]))
    assert [item.document.id for item in found[1::2]] == ["a.warc#2", "a.warc#4", "a.warc#6"]


def test_a_parser_that_fails_costs_only_the_rest_of_its_file(tmp_path, parsed):
    lines = json_lines({"text": "Przed."}, {"text": "crash"}, {"text": "Stracony."})
    members = {"a.xml": tei("<p>crash</p>"), "b.jsonl": lines, "c.xml": tei("<p>Po.</p>")}
    for name, content in {"a.tar": tar_of(members), "b.txt": "crash", "c.txt": "Koniec."}.items():
        write(tmp_path / name, content)
    workers = Shuffled()
    with closing(workers.reader):
        found = workers.read(discover([tmp_path]))
    assert outline(found) == [("corrupt", 0), "Przed.", ("corrupt", 1), "Po.", ("corrupt", 0), "Koniec."]
    assert [found[index].source for index in (0, 2, 4)] == ["a.tar/a.xml", "a.tar/b.jsonl", "b.txt"]


def test_a_parser_that_spins_is_ended_in_a_real_job(tmp_path):
    members = {f"{name}.xml": tei(f"<p>{name}</p>") for name in ("Przed", "spin", "Po")}
    source, out = write(tmp_path / "a.zip", zip_of(members)), tmp_path / "out"
    arguments = (source, "--output", out, "--gpus", 0, "--model", TINY)
    with Job(tmp_path, *arguments, env={"IMPATIENT": "READING_CPU_SECONDS=0.3"}) as job:
        job.finish(1)
    assert rows(out, "documents", "text") == ["Przed", "Po"]
    assert rows(out, "rejected", "source", "reason") == [("a.zip/spin.xml", "corrupt")]


def test_only_the_drivers_machine_opens_a_file_that_the_others_see_otherwise(
    tmp_path, small_packets, monkeypatch
):
    sources, workers = write_mixed(tmp_path), Shuffled()
    monkeypatch.setattr(
        worker, "look_again", lambda some: [replace(each, fingerprint="other") for each in some]
    )
    local, unpack, users = next(iter(workers._workers.values())), worker.unpack, set()
    monkeypatch.setattr(worker, "unpack", lambda *given: users.add(given[2].__self__) or unpack(*given))
    with closing(workers.reader):
        assert workers.read(sources) == in_one_process(sources)
    assert users == {local}


def test_reading_stops_where_the_shards_do(tmp_path, small_packets, parsed):
    (source,), workers = discover([write_lines(tmp_path / "a.jsonl", map(str, range(2000)))]), Shuffled()
    with closing(workers.reader):
        workers.reader.expect([Wanted(source, OPTIONS, 30)])
        for _ in range(20):
            workers.turn(wait=False)
    assert 30 <= len(parsed) < 60


def test_once_the_plan_is_made_nothing_more_is_begun_until_a_shard_waits(tmp_path, small_packets, parsed):
    sources, workers = discover([write(tmp_path / "a.tar", tar_of(nkjp(100)))]), Shuffled(seed=1)
    with closing(workers.reader):
        assert next(workers.reader.read(sources[0], OPTIONS)).document.text == "Tekst 0."
        for _ in range(100):
            workers.turn(wait=False)
    assert len(parsed) < 30


def test_a_store_that_breaks_off_its_answers_rejects_nothing(s3, proxy):
    files = nkjp(2) | {"a.jsonl": json_lines({"text": "Kot. " * 9000}), "b.zip": zip_of({"a.txt": "Pies."})}
    for name, content in files.items():
        Storage.at(s3).write(name, content if isinstance(content, bytes) else content.encode())
    expected, workers = in_one_process(discover([s3])), Shuffled()
    proxy.fail_each_request_once("cut short")
    with closing(workers.reader):
        assert workers.read(discover([s3])) == expected


def test_a_folder_of_a_store_is_listed_and_not_asked_about_file_by_file(s3, proxy, monkeypatch):
    monkeypatch.setattr(discovery, "_FILES_WORTH_A_LISTING", 3)
    storage = Storage.at(s3)
    for name in ("a.txt", "b.txt", "c.txt", "d/text.xml", "d/header.xml"):
        storage.write(name, b"Kot.")
    proxy.reset()
    sources = discover([s3])
    storage.write("b.txt", b"Pies.")
    now = list(discovery.look_again(sources[:3]))
    assert [one == other for one, other in zip(now, sources, strict=False)] == [True, False, True]
    assert not [request for request in proxy.requests if "a.txt" in str(request) or "header" in str(request)]


def test_a_file_that_the_drivers_machine_cannot_read_stops_the_job(tmp_path, monkeypatch):
    def refuse(*_):
        raise UserError("cannot read it")

    monkeypatch.setattr(fetching, "open_stored", refuse)
    workers = Shuffled()
    with closing(workers.reader), pytest.raises(UserError, match="cannot read it"):
        workers.read(discover([write(tmp_path / "a.txt", "Kot.")]))


def test_shards_annotated_during_planning_are_those_of_a_job_that_waits(tmp_path, small_packets, monkeypatch):
    texts = list(twenties("a", 10).values())
    write_lines(tmp_path / "in/a.jsonl", [*texts, texts[0]])
    write_lines(tmp_path / "in/b.jsonl", [*texts, texts[0]])  # A copy, which shows only at its end.
    write_jsonl(
        tmp_path / "in/c.jsonl", [*twenties("c", 5).items(), ("c0", texts[1]), ("d", texts[2]), ("e", "Ja.")]
    )
    arguments = ("run", tmp_path / "in", "--model", TINY, "--shard-chars", 40, "--output")
    command(*arguments, tmp_path / "calm")

    early, submit = [], InlinePool.submit

    def watched(pool, member, request):
        if isinstance(request, Annotate) and not Plan.load(Storage.at(tmp_path / "early")).complete:
            early.append(request.shard.number)
        return submit(pool, member, request)

    monkeypatch.setattr(InlinePool, "submit", watched)
    monkeypatch.setattr(planner, "STEP_RECORDS", 3)
    monkeypatch.setattr(passes, "_PLANNING_TO_A_LOOK", 0)
    monkeypatch.setattr(
        dispatcher.Dispatcher, "has_idle_worker", property(lambda _: True, lambda *_: None), False
    )
    command(*arguments, tmp_path / "early")
    assert contents(tmp_path / "early") == contents(tmp_path / "calm")
    assert early[:5] == [0, 1, 2, 3, 4]
    assert not set(early) & set(range(5, 11))
    assert command("verify", tmp_path / "early")
