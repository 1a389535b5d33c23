"""The verticals, read by the rules of each engine's indexer."""

import csv
import gzip
import html
import re
from collections import Counter, defaultdict

import pytest
from exports_support import (
    AWKWARD,
    CAT,
    HOUSE,
    constituents_of,
    deep,
    document,
    entities_of,
    flat,
    make_corpus,
    sentence,
    sentences_of,
    tool,
)

from annotator.errors import UserError
from annotator.exports.job import export


class Vertical:
    """`tokens` are dictionaries of attributes. A region is its name, attributes, first token and end."""

    def __init__(self, folder):
        is_cwb = (folder / "macros.cqp").exists()
        if is_cwb:
            self.declared = (folder / "encode.sh").read_text()
            names = ["word", *re.findall(r"-P (\w+)", self.declared)]
        else:
            self.declared = next(folder.glob("*.files")).with_suffix("").read_text()
            names = re.findall(r"^ATTRIBUTE (\w+)", self.declared, re.MULTILINE)[:-2]
        self.tokens, self.regions, self.glued = [], [], []
        self.deepest, self.fullest = Counter(), Counter()
        stacks, held = defaultdict(list), Counter()
        text = "".join(path.read_bytes().decode() for path in sorted(folder.glob("*.v*rt")))
        for line in text.split("\n")[:-1]:
            tag = re.fullmatch(r"<(/?)(\w+)( .*)?/?>", line)
            if not tag:
                assert not (is_cwb and "<" in line)
                cells = html.unescape(line) if is_cwb else line
                self.tokens.append(dict(zip(names, cells.split("\t"), strict=True)))
            elif line == "<g/>":
                self.glued.append(len(self.tokens))
            elif tag[1]:
                self.regions.append((tag[2], *stacks[tag[2]].pop(), len(self.tokens)))
            else:
                name = tag[2]
                pairs = re.findall(r' (\w+)="([^"]*)"' if is_cwb else r' (\w+)="((?:[^"\\]|\\.)*)"', tag[3])
                values = {k: html.unescape(v) if is_cwb else re.sub(r'\\(["\\])', r"\1", v) for k, v in pairs}
                held[name] = held[name] + 1 if stacks[name] else 1
                stacks[name].append((values, len(self.tokens)))
                self.deepest[name] = max(self.deepest[name], len(stacks[name]))
                self.fullest[name] = max(self.fullest[name], held[name])
        assert not any(stacks.values())

    def within_sentences(self, prefix):
        """For each sentence, the attributes and the positions of its regions."""
        regions = [region for region in self.regions if region[0].startswith(prefix)]
        for _, _, start, stop in (region for region in self.regions if region[0] == "s"):
            yield [
                (values, range(first - start + 1, end - start + 1))
                for _, values, first, end in regions
                if start <= first and end <= stop
            ]

    def constituents(self):
        for regions in self.within_sentences("c"):
            by_id = defaultdict(list)
            for values, positions in regions:
                by_id[values["cat"], values["id"]] += positions
            yield sorted((cat, tuple(sorted(positions))) for (cat, _), positions in by_id.items())

    def entities(self):
        for regions in self.within_sentences("ne"):
            yield sorted((values["type"], tuple(positions)) for values, positions in regions)


@pytest.fixture(params=["cwb", "manatee"])
def vertical(request, exported):
    return Vertical(exported(request.param))


def test_segments_constituents_and_entities_are_those_of_the_corpus(vertical, sentences):
    assert [token["word"] for token in vertical.tokens] == [
        row["token"] for rows in sentences for row in rows
    ]
    assert list(vertical.constituents()) == list(map(constituents_of, sentences))
    assert list(vertical.entities()) == list(map(entities_of, sentences))
    assert [token["word"] for token in vertical.tokens[15 : 15 + len(AWKWARD)]] == AWKWARD


def test_a_segment_has_its_categories_and_its_head(vertical):
    expected = {"pos": "adj", "number": "sg", "case": "acc", "gender": "m3", "degree": "pos", "person": "_"}
    expected |= {
        "deprel": "adjunct",
        "head_lemma": "dom",
        "head_tag": "subst:sg:acc:m3",
        "head_distance": "3",
    }
    expected |= {"ud_deprel": "amod", "spine": "AdjP>Adj", "head_confidence": "99", "space_after": "yes"}
    assert expected.items() <= vertical.tokens[0].items()
    assert {"head": "0", "head_lemma": "_", "space_after": "no"}.items() <= vertical.tokens[1].items()
    assert vertical.tokens[3]["head_distance"] == "-2"


def test_the_pieces_of_a_constituent_share_an_id_and_the_first_holds_the_head(vertical):
    pieces = [
        (values, list(span)) for values, span in next(vertical.within_sentences("c")) if values["cat"] == "NP"
    ]
    common = {"cat": "NP", "rel": "obj", "id": "7"}
    assert pieces == [(common | {"piece": "2"}, [1]), (common | {"piece": "1"}, [4])]


def test_metadata_stay_text_under_declared_names(vertical):
    documents = [values for name, values, _, _ in vertical.regions if name in ("text", "doc")]
    assert documents[1] == {
        "id": 'a/b "c" <d>  %20',
        "title": 'A "<b>" & \\ | # (1) line',
        "rok_wydania": "2017",
        "id_2": "own",
        "tags": '["a", "b"]',
    }
    for name in {name for values in documents for name in values}:
        assert re.search(rf"(-S text:0\S*\+|    ATTRIBUTE ){name}\b", vertical.declared)


def test_cwb_declares_the_depths_that_occur(exported):
    vertical = Vertical(exported("cwb"))
    for name in ("c", "ne"):
        assert f"-S {name}:{vertical.deepest[name] - 1}+" in vertical.declared
    macros = (exported("cwb") / "macros.cqp").read_text()
    assert f"</c_cat{vertical.deepest['c'] - 1}>" in macros
    assert f"</c_cat{vertical.deepest['c']}>" not in macros
    assert [token["feats"] for token in vertical.tokens[1:3]] == ["|Aspect=Perf|", "|"]


def test_cwb_vrt_reads_the_metadata(exported, tmp_path):
    tool("cwb-vrt", "meta", exported("cwb") / "00000002.vrt", "--path_out", tmp_path / "meta.tsv.gz")
    with gzip.open(tmp_path / "meta.tsv.gz", "rt") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(row["id"], row["year"]) for row in rows] == [(f"random{n}", str(2000 + n)) for n in range(8)]


def test_cwb_parts_stay_under_the_limit(tmp_path):
    corpus = make_corpus(tmp_path / "My Corpus", [[document(str(n), [[CAT]])] for n in range(3)])
    folder = export(corpus, "cwb", tmp_path / "out", part_segments=12).path
    assert (folder / "encode.sh").read_text().endswith("encode my_corpus_1 10\nencode my_corpus_2 5\n")
    assert (folder / "my_corpus_1.files").read_text() == "00000000.vrt\n00000001.vrt\n"
    with pytest.raises(UserError, match="at least 5"):
        export(corpus, "cwb", tmp_path / "out", part_segments=4)


def test_what_cwb_would_drop_or_cut_is_reported(tmp_path):
    metadata = {f"field{n}": "ż&" * 2000 for n in range(30)}
    corpus = make_corpus(
        tmp_path / "corpus", [[document("d", [[deep(200), sentence(["ż" * 3000], [0])]], metadata)]]
    )
    summary = export(corpus, "cwb", tmp_path / "out")
    # The NP of each segment lies one deeper than the last, and its N one deeper still.
    assert summary.omitted == 40 + 41
    assert any("past CWB's limit" in note and note.endswith("81") for note in summary.notes)
    assert any("cut short" in note for note in summary.notes)
    lines = (summary.path / "00000000.vrt").read_bytes().split(b"\n")
    assert max(map(len, lines)) < 65_534
    vertical = Vertical(summary.path)
    assert vertical.deepest["c"] == 160
    assert vertical.tokens[-1]["word"] == "ż" * 2046 + "…"
    assert re.fullmatch("(ż&)+ż?…", vertical.regions[-1][1]["field0"])


def test_cwb_refuses_more_fields_than_it_can_declare(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [[document("d", [[CAT]], {f"f{n}": n for n in range(101)})]])
    with pytest.raises(UserError, match="--fields"):
        export(corpus, "cwb", tmp_path / "out")
    assert Vertical(export(corpus, "cwb", tmp_path / "out", fields=["f7"]).path).regions[-1][1] == {
        "id": "d",
        "f7": "7",
    }


def test_manatee_keeps_sentences_past_its_limit(tmp_path):
    named = sentence(["Jan"] * 150, [0] + [1] * 149, labels=["B-orgName"] + ["I-orgName|B-persName"] * 149)
    shards = [[document("d", [[flat(100), flat(101), flat(400), deep(400), named, HOUSE]])]]
    summary = export(make_corpus(tmp_path / "corpus", shards), "manatee", tmp_path / "out")
    vertical = Vertical(summary.path)
    assert max(vertical.fullest.values()) == 100
    assert list(vertical.constituents()) == list(map(constituents_of, sentences_of(shards)))
    assert list(vertical.entities()) == list(map(entities_of, sentences_of(shards)))
    for name in vertical.fullest.keys() - {"doc", "p", "s"}:
        assert f"STRUCTURE {name} {{\n    NESTED yes" in vertical.declared
    assert [note.rpartition(" ")[2] for note in summary.notes if "c_NP__2" in note] == ["103"]


def test_manatee_marks_where_no_space_stands(exported):
    assert Vertical(exported("manatee")).glued[:4] == [2, 4, 9, 14]
