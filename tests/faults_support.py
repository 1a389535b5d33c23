"""Inputs that change and commands that get killed, beside a simple model of what the corpus must hold.

The commands are the real ones, with the tiny model. Only the worker runs in this process.
"""

import errno
import gzip
import hashlib
import io
import json
import os
import re
import shutil
import tarfile
from collections import Counter
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count
from unittest.mock import patch

import pyarrow.parquet as pq
from corpus_support import contents, rows
from support import ROOT

from annotator.cli.main import cli
from annotator.corpus import runs
from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.corpus.storage import Storage
from annotator.errors import UserError
from annotator.exports.job import export
from annotator.runtime import dispatcher
from annotator.runtime.heartbeat import Steps
from annotator.runtime.pool import Member
from annotator.runtime.reading.worker import Read, ReadingWorker
from annotator.runtime.worker import ShardWorker

TINY = ROOT / "tests/model/format_1"

_WORD = re.compile(r"\bsłowo[a-j]+\b")
_workers = {}


def other_model(path, layers=None):
    """The tiny model with other names for its entities and relations, so that each label shows its maker."""
    shutil.copytree(TINY, path)
    vocabulary = json.loads((path / "vocabulary.json").read_text())
    labels = vocabulary["labels"]
    labels["ne"] = [label.replace("Name", "Other") for label in labels["ne"]]
    labels["relation"] = [f"{label}_other" for label in labels["relation"]]
    (path / "vocabulary.json").write_text(json.dumps(vocabulary))
    card = json.loads((path / "card.json").read_text())
    card["files"]["vocabulary.json"] = hashlib.sha256((path / "vocabulary.json").read_bytes()).hexdigest()
    (path / "card.json").write_text(
        json.dumps(card | {"name": path.name, "layers": layers or card["layers"]})
    )
    return path


class InlinePool:
    n_workers, n_encoders = 1, 0

    def __init__(self, writer, folder, *_):
        if folder.hash not in _workers:
            _workers[folder.hash] = ShardWorker(folder)
            _workers[folder.hash]._engine.own  # noqa: B018 (its folder may be gone when it is next used)
        _workers[folder.hash]._folder = folder
        self._worker, self._writer = _workers[folder.hash], writer.for_worker()
        self._reading, self._member = ReadingWorker(Steps(), is_local=True), Member(is_local=True)

    def resize(self, _):
        return [self._member]

    def submit(self, _, request):
        future, is_read = Future(), isinstance(request, Read)
        future.set_result(
            self._reading.handle(request) if is_read else self._worker.handle(request, self._writer)
        )
        return future

    def outcome(self, future):
        return future.result()

    def close(self):
        pass


def command(*arguments):
    """Run the command line in this process. Returns what it printed; a refusal is raised."""
    arguments = [*arguments, "--workers", 1, "--gpus", 0] if arguments[0] in ("run", "update") else arguments
    with (
        patch.object(dispatcher, "OneProcess", InlinePool),
        patch.object(runs, "LEASE_SECONDS", 0),  # A job that was killed in this process would seem alive.
        patch.object(runs, "HEARTBEAT_SECONDS", 3600),  # A beat would shift the step at which a kill strikes.
        patch("signal.signal"),
        redirect_stdout(io.StringIO()) as printed,
        redirect_stderr(printed),
    ):
        cli(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


class Killed(BaseException):
    pass


def kill():
    raise Killed


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def failing(n_changes, fault, operations=("write", "move", "delete")):
    """After so many changes to a corpus, `fault` is called before each. A write then gets half way."""
    changes = count()

    def failing_version(name):
        real = getattr(Storage, name)

        def change(storage, file, *rest):
            if (number := next(changes)) >= n_changes:
                if name == "write" and number == n_changes:
                    real(storage, file, rest[0][: len(rest[0]) // 2])
                fault()
            real(storage, file, *rest)

        return change

    with patch.multiple(Storage, **{name: failing_version(name) for name in operations}):
        yield


def killed(n_changes, action, operations=("write", "move", "delete")):
    """Nothing reaches the folder after the kill, as if the process were gone. Returns whether it struck."""
    try:
        with failing(n_changes, kill, operations):
            action()
    except Killed:
        return True
    return False


@dataclass
class File:
    name: str
    records: list  # Of an id or None, and a text.
    folder: str = "one"
    is_compressed: bool = False

    @property
    def path(self):
        return f"{self.folder}/{self.name}{'.gz' * self.is_compressed}"

    @property
    def is_text(self):
        return self.name.endswith(".txt")

    @property
    def texts(self):
        return {text for _, text in self.records}

    def content(self):
        lines = (json.dumps({"id": doc_id, "text": text}) + "\n" for doc_id, text in self.records)
        content = (self.records[0][1] if self.is_text else "".join(lines)).encode()
        return gzip.compress(content, mtime=0) if self.is_compressed else content


class World:
    """Each public method is a step that a user takes, and asserts what must hold after it.

    `choice` picks a file or a record. `strike` runs a command under a fault.
    """

    def __init__(self, folder):
        self.inputs, self.corpus, self._export = folder / "in", folder / "corpus", folder / "export.conllu"
        self._files, self._is_packed, self._written = [], False, {}
        self._numbers, self._archive = count(1), "all.tar"
        self._orphans = set()  # The finished texts of inputs that are gone.
        self._removed_texts, self._removed_ids = set(), set()
        self._deleted = set()  # The texts that have left the inputs since the job last ended, unreplaced.
        self._edited, self._n_edits, self._has_moved, self._has_new_text = [], 0, False, False
        self._folder, self._other = folder, other_model(folder / "other")
        self._corrected = set()  # The words whose lemma is corrected, to its capitals.
        self.add_file(0)

    def add_file(self, choice):
        number, kind = next(self._numbers), choice % 3
        records = [self._record(kind == 1) for _ in range(1 if kind == 2 else 4)]
        self._files.append(File(f"f{number}.{'txt' if kind == 2 else 'jsonl'}", records))
        self._write()

    def edit(self, choice):
        file, index = self._pick(choice)
        if self._may_edit(file):
            doc_id, text = file.records[index]
            file.records[index] = doc_id, _WORD.sub(self._word(), text)
            self._write()

    def insert(self, choice):
        file, index = self._pick(choice)
        if not file.is_text and self._may_edit(file):
            file.records.insert(index or len(file.records) * (choice % 2), self._record(file.records[0][0]))
            self._write()

    def delete_record(self, choice):
        file, index = self._pick(choice)
        if len(file.records) > 3 and self._may_edit(file, adds_text=False):
            self._deleted.add(file.records.pop(index)[1])
            self._write()

    def move(self, choice):
        file, _ = self._pick(choice)
        if self._may_move():
            file.folder = f"folder{next(self._numbers)}"
            file.name = file.name if file.is_text or choice % 2 else f"f{next(self._numbers)}.jsonl"
            self._write()

    def compress(self, choice):
        if self._may_move():
            self._pick(choice)[0].is_compressed ^= True
            self._write()

    def pack(self, _):
        """Put all the files in an archive, or take them out."""
        if self._n_edits <= 1:
            self._is_packed, self._has_moved = not self._is_packed, True
            if self._orphans:  # An earlier archive of this name may have had them.
                self._archive = f"all{next(self._numbers)}.tar"
            self._write()

    def link_and_copy(self, choice):
        self.finish(0)
        if self._is_packed:
            return
        file, _ = self._pick(choice)
        link, copy = self.inputs / f"link{next(self._numbers)}", self.inputs / f"copy{next(self._numbers)}"
        link.symlink_to(file.folder)
        copy.mkdir()
        copy /= file.name + ".gz" * (not file.is_compressed)
        copy.write_bytes(File(file.name, file.records, "", not file.is_compressed).content())
        self.finish(0)
        link.unlink()
        copy.unlink()

    def lose_input(self, choice):
        """What is annotated of it stays, even if the job was cut short."""
        file, _ = self._pick(choice)
        if len(self._files) > 1 and not (self._is_packed or self._n_edits or self._has_moved):
            self._orphans |= file.texts & set(rows(self.corpus, "documents", "text"))
            self._files.remove(file)
            self._write()

    def empty_input(self, choice):
        self.finish(0)
        file, _ = self._pick(choice)
        if not self._is_packed and (n_finished := len(file.texts & self._expected())):
            before = contents(self.corpus)
            (self.inputs / file.path).write_bytes(b"" if not file.is_compressed else gzip.compress(b""))
            refusal = self._run("--redo")
            assert f"delete {n_finished} finished" in refusal, refusal
            assert contents(self.corpus) == before
            del self._written[file.path]
            self._write()

    def run(self, choice, strike):
        """A run that may not reach its end."""
        return strike(lambda: self._run(*["--redo"] * bool(choice % 4)))

    def finish(self, _):
        """Repeat the job, and add only the options that it asks for."""
        options = []
        doomed = self._deleted and self._deleted.intersection(rows(self.corpus, "documents", "text"))
        while refusal := self._run(*options):
            if "would delete" in refusal:
                assert self._deleted, refusal
            option = "--redo" if "Add --redo" in refusal else "--allow-loss"
            assert option in refusal and option not in options, refusal
            options.append(option)
        assert "--allow-loss" in options or doomed <= self._removed_texts or self._has_new_text
        self._deleted, self._edited = set(), []
        self._n_edits, self._has_moved, self._has_new_text = 0, False, False
        assert Counter(rows(self.corpus, "documents", "text")) == Counter(self._expected())
        assert Counter(_WORD.findall(self._token_text())) == Counter(
            _WORD.findall(" ".join(self._expected()))
        )
        assert verify(Corpus.open(self.corpus)) == []
        self._assert_annotated_as_planned()

    def update(self, choice, strike):
        """Another model, layer, dictionary or sheet. It may not reach its end, or be refused."""
        sheet, dictionary = self._folder / "sheet.csv", self._folder / "dictionary.tsv"
        sheet.write_text("id,round\n" + "".join(f"d{number},{choice}\n" for number in range(1000)))
        dictionary.write_text(f"psa\tpies{choice % 5}\n")
        model = ["--model", self._other if choice // 6 % 2 else TINY]
        options = [
            model,
            [*model, "--layers", "entities"],
            [*model, "--layers", "dependencies,spines"],
            ["--dictionary", dictionary],
            ["--metadata", sheet],
            ["--redo"] if choice // 6 % 2 else [],
        ][choice % 6]
        return strike(lambda: self._refusal("update", self.corpus, *options))

    def correct(self, choice, strike):
        if not self.export(0):
            return False
        blocks = [block for block in self._export.read_text("utf-8").split("\n\n") if _WORD.search(block)]
        chosen = {blocks[choice % len(blocks)], blocks[choice // 7 % len(blocks)]}
        words, edited = set(_WORD.findall(" ".join(chosen))), self._folder / "edited.conllu"
        lemma = re.compile(rf"\t({_WORD.pattern})\t[^\t]+")
        edited.write_text(
            lemma.sub(lambda match: f"\t{match[1]}\t{match[1].upper()}", "\n\n".join(sorted(chosen)))
        )
        has_struck = strike(lambda: self._refusal("correct", self.corpus, edited))
        entered = (words - self._corrected) & set(_WORD.findall(self._stored_corrections()))
        assert entered in (set(), words - self._corrected)
        self._corrected |= entered
        return has_struck

    def remove(self, choice, strike):
        if not (documents := rows(self.corpus, "documents", "doc_id", "text")):
            return False
        doc_id, n_removals = documents[choice % len(documents)][0], self._count_removals()
        has_struck = strike(lambda: command("remove", self.corpus, doc_id))
        if self._count_removals() > n_removals:
            self._removed_texts |= {text for each, text in documents if each == doc_id}
            self._removed_ids |= set() if "#" in doc_id else {doc_id}
        if not has_struck:
            self._assert_none_removed(" ".join(rows(self.corpus, "documents", "text")) + self._token_text())
            self._assert_none_removed(
                self._stored_corrections() + " ".join(rows(self.corpus, "entities", "text"))
            )
        self.export(0)
        return has_struck

    def remove_by_mistake(self, choice):
        self.finish(0)
        documents = rows(self.corpus, "documents", "doc_id", "text")
        if documents := [(doc_id, text) for doc_id, text in documents if text not in self._orphans]:
            doc_id, text = documents[choice % len(documents)]
            command("remove", self.corpus, doc_id)
            command("remove", self.corpus, doc_id, "--undo")
            self._corrected -= set(_WORD.findall(text))
            self.finish(0)

    def damage(self, choice):
        """Cut a shard's file short, remove some document, and let a rerun mend the rest."""
        self.finish(0)
        folders = ["tokens", "entities", "job/shards"] + ["documents", "rejected"] * (
            not self._has_lost_inputs()
        )
        documents = rows(self.corpus, "documents", "doc_id", "text")
        files = sorted((self.corpus / folders[choice % len(folders)]).iterdir())
        os.truncate(files[choice // 4 % len(files)], choice % 7)
        if documents and choice % 3 == 0:
            doc_id, text = documents[choice // 3 % len(documents)]
            command("remove", self.corpus, doc_id)
            self._removed_texts.add(text)
            self._removed_ids |= set() if "#" in doc_id else {doc_id}
        self.finish(0)

    def export(self, _):
        if not (self.corpus / "job/plan/00000000.json").exists():
            return False
        corpus = Corpus.open(self.corpus)
        texts = [text for shard in corpus.shards for text in shard.read("documents")["text"].to_pylist()]
        self._assert_none_removed(" ".join(texts))
        assert len(texts) == len(set(texts)) == corpus.counts.documents
        if texts:
            export(self.corpus, "conllu", self._export, unfinished=True)
            lines = self._export.read_text("utf-8").splitlines()
            exported = " ".join(line for line in lines if line.startswith("# text"))
            assert _WORD.findall(exported) == _WORD.findall(" ".join(texts))
        return bool(texts)

    def _run(self, *options):
        model = [] if (self.corpus / "job/plan/00000000.json").exists() else ["--model", TINY]
        return self._refusal("run", self.inputs, "-o", self.corpus, *model, "--shard-chars", 150, *options)

    def _refusal(self, *arguments):
        """The refusal or the fault, if there is one."""
        try:
            command(*arguments)
        except UserError as error:
            return str(error)
        return ""

    def _assert_annotated_as_planned(self):
        """Each label comes from the model that the corpus names for it, or from a correction."""
        plan = Corpus.open(self.corpus).plan
        is_other = {
            layer: plan.model.maker_of(layer).name == "other" for layer in ("entities", "dependencies")
        }
        for row in rows(self.corpus, "tokens"):
            if _WORD.fullmatch(row["token"]):
                assert row["corrected"] == (row["token"] in self._corrected) == row["lemma"].isupper(), row
            if not row["corrected"]:
                assert row["ne"] == "O" or ("Other" in row["ne"]) == is_other["entities"]
                assert not row["head"] or row["relation"].endswith("_other") == is_other["dependencies"]
                assert row["token"] != "psa" or row["lemma"][-1].isdigit() == bool(plan.model.user_dictionary)
        own = [
            json.loads(fields)
            for doc_id, fields in rows(self.corpus, "documents", "doc_id", "metadata")
            if "#" not in doc_id
        ]
        rounds = {fields.get("round") for fields in own}
        assert len(rounds) <= 1 and not (plan.sheets and None in rounds)

    def _stored_corrections(self):
        path = self.corpus / "job/corrections.parquet"
        return str(pq.ParquetFile(path).read(use_threads=False).to_pylist()) if path.exists() else ""

    def _expected(self):
        records = [record for file in self._files for record in file.records]
        texts = {text for doc_id, text in records if doc_id not in self._removed_ids}
        return (texts | self._orphans) - self._removed_texts

    def _assert_none_removed(self, text):
        assert not set(_WORD.findall(text)) & set(_WORD.findall(" ".join(self._removed_texts)))

    def _token_text(self):
        return " " + "".join(
            token + " " * gap for token, gap in rows(self.corpus, "tokens", "token", "space_after")
        )

    def _count_removals(self):
        return len(list(self.corpus.glob("job/removed/*")))

    def _has_lost_inputs(self):
        sources = Corpus.open(self.corpus).plan.sources.values()
        return not all(os.path.exists(source.location) for source in sources)  # noqa: PTH110

    def _word(self):
        return "słowo" + "".join(chr(ord("a") + int(digit)) for digit in str(next(self._numbers)))

    def _record(self, has_id):
        doc_id = f"d{next(self._numbers)}" if has_id else None
        return doc_id, f"Ala ma kota i {self._word()} a kot ma teraz psa."

    def _pick(self, choice):
        file = self._files[choice % len(self._files)]
        return file, choice // len(self._files) % len(file.records)

    def _may_edit(self, file, *, adds_text=True):
        """A file is known again if it keeps half of its records, so few of them change at a time."""
        if self._edited.count(file.name) >= 2 or (self._has_moved and self._n_edits):
            return False
        self._edited.append(file.name)
        self._n_edits += 1
        self._has_new_text |= adds_text
        return True

    def _may_move(self):
        may = self._n_edits <= 1 and not self._is_packed
        self._has_moved |= may
        return may

    def _write(self):
        wanted = {file.path: file.content() for file in self._files}
        if self._is_packed:
            with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
                for path, content in wanted.items():
                    member = tarfile.TarInfo(path)
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))
            wanted = {self._archive: archive.getvalue()}
        for path in self._written.keys() - wanted.keys():
            (self.inputs / path).unlink()
        for path, content in sorted(wanted.items() - self._written.items()):
            (self.inputs / path).parent.mkdir(parents=True, exist_ok=True)
            (self.inputs / path).write_bytes(content)
            os.utime(self.inputs / path, (now := next(self._numbers), now))
        self._written = wanted


STEPS = [
    *("add_file", "edit", "insert", "delete_record", "move", "compress", "pack", "link_and_copy"),
    *("lose_input", "empty_input", "finish", "remove_by_mistake", "damage", "export"),
]
