"""A small real corpus, other models for it, and CoNLL-U to edit."""

import json

import pyarrow.parquet as pq
from corpus_support import rows, write_jsonl
from faults_support import TINY, command

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.exports.job import export

TEXTS = {
    "a": "Anna Kowalska mieszka w Krakowie.\n\nWczoraj zrobiliśmy coś.\n\nKot śpi w domu.",
    "b": "Jan Nowak mieszka w Gdańsku.",
    "c": "Pies goni kota.\n\nAla ma żółwia.",
}


def run(folder, *options, source="in"):
    """Two shards of `TEXTS`, unless the input is there already."""
    if not (folder / source).exists():
        write_jsonl(folder / source / "texts.jsonl", TEXTS)
    model = [] if (folder / "out").exists() else ["--model", TINY]
    return command("run", folder / source, "-o", folder / "out", "--shard-chars", 80, *model, *options)


def without(table, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in table]


def metadata(out):
    return {doc_id: json.loads(own) for doc_id, own in rows(out, "documents", "doc_id", "metadata")}


def assert_sound(out):
    assert verify(Corpus.open(out)) == []


def exported(out, **options):
    """Each sentence's lines by its id."""
    export(out, "conllu", out.parent / "export.conllu", **options)
    blocks = [block.splitlines() for block in (out.parent / "export.conllu").read_text().split("\n\n")[:-1]]
    return {next(line[12:] for line in block if line.startswith("# sent_id")): block for block in blocks}


def with_cell(lines, form, column, value):
    """`column` counts from 0, and `value` may be a function of the old cell."""
    table = [line.split("\t") for line in lines]
    (cells,) = [cells for cells in table if cells[1:2] == [form]]
    cells[column] = value(cells[column]) if callable(value) else value
    return ["\t".join(cells) for cells in table]


def bare(sentence_id, forms):
    """A sentence with nothing but its segments."""
    words = [f"{number}\t{form}" + "\t_" * 8 for number, form in enumerate(forms.split("|"), 1)]
    return [f"# sent_id = {sentence_id}", *words] if sentence_id else words


def correct(out, *sentences, options=()):
    path = out.parent / "edited.conllu"
    path.write_text("".join("\n".join(lines) + "\n\n" for lines in sentences))
    return command("correct", out, path, *options)


def sentences_of(out, doc_id):
    """Each with bars between its segments, and a star if it is corrected."""
    found = {}
    for row in rows(out, "tokens"):
        if row["doc_id"] == doc_id:
            found.setdefault((row["sentence"], "*" if row["corrected"] else ""), []).append(row["token"])
    return [mark + "|".join(forms) for (_, mark), forms in found.items()]


def has_trace(out, word):
    """Whether any file of the corpus, but for its models, holds a word."""
    for path in out.rglob("*"):
        if path.is_file() and "models" not in path.parts:
            is_table = path.suffix == ".parquet"
            if word in str(pq.ParquetFile(path).read().to_pylist() if is_table else path.read_bytes()):
                return True
    return False
