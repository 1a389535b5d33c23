import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import SHARED, in_process, needs_shared
from treebank_support import NEGRA, SHAPE, TIGER, conllu, read, shape, write

from annotator.cli import treebank as command
from annotator.exports.treebank import write_tei
from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks import heads
from annotator.treebanks.conversion.writing import write_treebank
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import FORMATS
from annotator.treebanks.reading import read_treebank
from annotator.trees.entities import SPELLINGS

FOLDERS = {"tei": write_tei}

AWKWARD = [
    "<s>",
    "&",
    '"',
    "|",
    "(",
    ")",
    "#",
    "#500",
    "_",
    "%%",
    "a b",
    "-LRB-",
    "#RRB#",
    "0=1",
    "\\",
    "#EOS",
    "--",
]


def convert(*arguments):
    return in_process("treebank", "convert", *arguments)


def through(tmp_path, sentences, format_, **options):
    findings = Findings(strict=True)
    write_treebank(
        sentences, format_, tmp_path / "out", findings, write_folder=FOLDERS.get(format_), **options
    )
    return read_treebank(tmp_path / "out", format_=format_)


def test_every_list_of_formats_agrees():
    assert (list(heads.HEURISTICS), list(SPELLINGS)) == (command.HEURISTICS, command.SPELLINGS)


@pytest.mark.parametrize("format_", ["tiger", "negra", "discbracket", "alpino"])
def test_between_constituency_formats_a_tree_stays_as_it_is(tmp_path, format_):
    source = write(tmp_path / "a.xml", TIGER.replace('"HD"', '"NK"'))
    result = convert(source, "--to", format_.upper(), "--output", tmp_path / "out")
    assert (result.returncode, result.stderr.splitlines()[0]) == (0, "1 secondary edges removed")
    (sentence,), _ = read(tmp_path / "out", format_)
    assert (sentence.id, shape(sentence.phrases)) == ("s1", SHAPE.replace("HD", "NK"))


@pytest.mark.parametrize("format_", [name for name in FORMATS if name != "iob"])
def test_text_stays_text(tmp_path, format_):
    tokens = [
        Token(
            form, lemma=form, tag="t:x-y", head=1, relation="a-b", spine="", attach_to="X-Y", attach_height=1
        )
        for form in ["root", *AWKWARD]
    ]
    tokens[0] = Token("root", lemma="root", tag="t", head=0, relation="root", spine="ROOT>X-Y")
    write_treebank(
        [Sentence(tokens, "d (1)")],
        format_,
        tmp_path / "out",
        Findings(strict=True),
        write_folder=FOLDERS.get(format_),
    )
    (sentence,) = read_treebank(tmp_path / "out", format_=format_, scheme="pdb")
    kept = ["form", "tag", "head", "relation"] + ["spine"] * (format_ not in ("conllx", "tei"))
    for column in kept:
        assert sentence.column(column) == [getattr(token, column) for token in tokens], column


def test_negra_holds_a_sentence_of_over_500_phrases(tmp_path):
    tokens = [
        Token("a", tag="t", head=1, relation="r", spine="NP>N", attach_to="S", attach_height=1)
        for _ in range(300)
    ]
    tokens[0] = Token("b", tag="t", head=0, relation="root", spine="ROOT>S>V")
    (sentence,) = through(tmp_path, [Sentence(tokens)], "negra")
    assert shape(sentence.tree()) == shape(Sentence(tokens).tree())


@pytest.mark.parametrize("format_", ["conllu", "conllup", "iob", "tei"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_nested_entities_survive(tmp_path, format_, spelling):
    labels = ["B-org", "I-org|B-pers|B-pers.name", "I-org|I-pers", "B-org", "O"]
    sentences = [Sentence([Token("a", ne=label) for label in own]) for own in (labels, ["O"])]
    result = through(tmp_path, sentences, format_, entities="iob2" if format_ == "tei" else spelling)
    assert [sentence.column("ne") for sentence in result] == [labels, ["O"]]


@pytest.mark.parametrize(
    ("spelling", "labels"),
    [("bioes", "B-X I-X E-X S-X O"), ("bilou", "B-X I-X L-X U-X O"), ("bie1", "B-X I-X E-X 1-X O")],
)
def test_entity_spellings_convert_both_ways(tmp_path, spelling, labels):
    iob2 = "".join(f"w\t{label}\n" for label in ["B-X", "I-X", "I-X", "B-X", "O"]) + "\n"
    convert(
        write(tmp_path / "a.iob", iob2), "--to", "iob", "--entities", spelling, "--output", tmp_path / "b.iob"
    )
    assert (tmp_path / "b.iob").read_text().split()[1::2] == labels.split()
    convert(tmp_path / "b.iob", "--to", "iob", "--output", tmp_path / "c.iob")
    assert (tmp_path / "c.iob").read_text() == iob2


@pytest.mark.parametrize("format_", ["conllu", "conllup", "iob"])
def test_outside_and_unknown_labels_read_back_as_they_were(tmp_path, format_):
    labels = ["O", "B-X O", "O", "O B-X", "_ _", "_ O B-X"]
    text = "".join(
        "-DOCSTART- O\n\n" * (number in (1, 3)) + "".join(f"w {label}\n" for label in own.split()) + "\n"
        for number, own in enumerate(labels)
    )
    read_back = through(tmp_path, read_treebank(write(tmp_path / "a.iob", text)), format_)
    assert [" ".join(label or "_" for label in one.column("ne")) for one in read_back] == labels


def test_a_corrected_conversion_is_replaced_only_by_asking(tmp_path):
    arguments = write(tmp_path / "a.iob", "Jan B-X\n"), "--to", "iob", "--output", tmp_path / "out"
    assert convert(*arguments).returncode == convert(*arguments).returncode == 0
    write(tmp_path / "out", "Jan\tB-Y\n\n")
    assert "--overwrite" in convert(*arguments).stderr and "B-Y" in (tmp_path / "out").read_text()
    assert convert(*arguments, "--overwrite").returncode == 0 and "B-X" in (tmp_path / "out").read_text()


def test_what_is_left_out_is_listed_and_fails_the_command(tmp_path):
    source = write(
        tmp_path / "a.export", NEGRA + "#BOS 2\na a t -- -- 500\n#500 -- X -- -- 0\n#EOS 2\n#BOS 3\n"
    )
    result = convert(source, "--to", "penn", "--output", tmp_path / "a.mrg")
    assert (result.returncode, (tmp_path / "a.mrg").read_text()) == (1, "(X (t a))\n")
    assert (
        "sentence s1: Penn brackets cannot hold" in result.stderr
        and "sentence 3: it has no #EOS" in result.stderr
    )
    assert "5 tokens lost their lemma" in result.stderr
    result = convert(source, "--to", "penn", "--output", tmp_path / "a.mrg", "--report", tmp_path / "report")
    assert (result.returncode, len((tmp_path / "report").read_text().splitlines())) == (0, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "tiger"], "add --derive-spines"),
        (["--to", "iob"], "has no entities"),
        (["--to", "conllu", "--heads", "first"], "need an input of constituency trees"),
        (["--to", "conllu", "--encoding", "klingon"], "unknown encoding"),
        (["--to", "conllu", "--encoding", "ascii"], "is not ASCII"),
        (["--to", "conllu", "--from", "negra"], "outside any #BOS"),
        (["--to", "conllu", "--output", "a.conllu"], "would replace the input"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(tmp_path, options, message):
    text = conllu("Kot/subst:sg:nom:m2/2/subj śpi/fin/0/root")
    write(tmp_path / "a.conllu", text), write(tmp_path / "out", "earlier")
    result = in_process(
        "treebank", "convert", "a.conllu", "--output", "out", "--overwrite", *options, cwd=tmp_path
    )
    assert result.returncode == 1 and message in result.stderr and len(result.stderr.splitlines()) == 1
    assert [(tmp_path / name).read_text() for name in ("a.conllu", "out")] == [text, "earlier"]


def test_polish_dependencies_become_hybrid_trees(tmp_path):
    source = write(
        tmp_path / "a.conllu", conllu("Kot/subst:sg:nom:m2/2/subj śpi/fin/0/root").encode("cp1250")
    )
    convert(source, "--encoding", "cp1250", "--derive-spines", "--to", "penn", "--output", tmp_path / "out")
    expected = "(ROOT (S-HD (NP-subj (N-HD (subst:sg:nom:m2-HD Kot))) (VP-HD (V-HD (fin-HD śpi)))))\n"
    assert (tmp_path / "out").read_text("utf-8") == expected


def test_split_is_repeatable_whole_and_never_overwrites(tmp_path):
    source = write(tmp_path / "a.conllu", "".join(conllu("a", sent_id=number) for number in range(20)))
    for folder in "xy":
        in_process("treebank", "split", source, "--output", tmp_path / folder, "--shares", "70/10/20")
    x, y = (
        [
            [one.id for one in read_treebank(tmp_path / folder / f"{part}.conllu")]
            for part in ("train", "dev", "test")
        ]
        for folder in "xy"
    )
    assert x == y and list(map(len, x)) == [14, 2, 4] and len({*x[0], *x[1], *x[2]}) == 20
    assert (
        "exists" in in_process("treebank", "split", source, "--output", tmp_path / "x", "--seed", "1").stderr
    )


def test_stats(tmp_path):
    source = write(tmp_path / "a.export", NEGRA + "#BOS 2\na a t -- -- 500\n#500 -- X -- -- 0\n#EOS 2\n")
    stats = json.loads(in_process("treebank", "stats", source, "--json").stdout)
    assert stats["sizes"][str(source)] == {
        "all": {"trees": 2, "segments": 5},
        "continuous": {"trees": 1, "segments": 1},
        "discontinuous": {"trees": 1, "segments": 4},
    }
    assert (stats["labels"]["spine"], stats["labels"]["attach_to"], stats["labels"]["relation"]) == (4, 3, 4)
    assert stats["heads"]["syntactic"] == {"spines": 4, "distance": 5 / 3, "accuracy": 100}
    assert stats["heads"]["first"] == {"spines": 3, "distance": 2, "accuracy": 60}
    assert "Mean dependency distance" in in_process("treebank", "stats", source).stdout


@needs_shared
def test_ud_comes_out_valid_and_with_the_same_rows(tmp_path):
    source = SHARED / "data/gold/pdb-ud/dev.conllu.zst"
    assert convert(source, "--to", "conllu", "--output", tmp_path / "a.conllu").returncode == 0
    assert [one.tokens for one in read_treebank(tmp_path / "a.conllu")] == [
        one.tokens for one in read_treebank(source)
    ]
    validate = [
        Path(sys.executable).with_name("udvalidate"),
        "--lang",
        "pl",
        "--level",
        "2",
        tmp_path / "a.conllu",
    ]
    assert subprocess.run(validate, capture_output=True).returncode == 0
