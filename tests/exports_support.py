"""Small corpora for the export tests, written without a model so that every value is known."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
from corpus_support import write_corpus

from annotator.columns import TOKENS
from annotator.trees import entities, hybrid

# token, space after, lemma, tag, head, relation, spine, attachment, entities, and UD's four columns
_GOLD = """
Nowy + nowy adj:sg:acc:m3:pos 4 adjunct AdjP>Adj NP:1 O ADJ Case=Acc|Number=Sing 4 amod
kupił - kupić praet:sg:m1:perf 0 root ROOT>S>VP>V _ O VERB Aspect=Perf 0 root
em + być aglt:sg:pri:imperf:wok 2 aglt _ V:1 O AUX _ 2 aux:clitic
dom - dom subst:sg:acc:m3 2 obj NP>N VP:1 O NOUN Case=Acc|Number=Sing 2 obj
. + . interp 2 punct Punct ROOT:1 O PUNCT _ 2 punct

Jan + Jan subst:sg:nom:m1 3 subj NP>N S:1 B-persName|B-persName.forename PROPN Case=Nom 3 nsubj
Kowalski + Kowalski subst:sg:nom:m1 1 app NP>N NP:1 I-persName|B-persName.surname PROPN Case=Nom 1 flat
ma + mieć fin:sg:ter:imperf 0 root ROOT>S>VP>V _ O VERB Aspect=Imp 0 root
kota - kot subst:sg:acc:m2 3 obj NP>N VP:1 O NOUN Case=Acc|Number=Sing 3 obj
. - . interp 3 punct Punct ROOT:1 O PUNCT _ 3 punct
"""

AWKWARD = [
    "<s>",
    "</s>",
    "<g/>",
    "&",
    "&amp;",
    '"',
    "'",
    "|",
    "(",
    ")",
    "#",
    "#500",
    "#EOS",
    "_",
    "--",
    "%%",
    "\\",
]
AWKWARD += [
    "]]>",
    "<!--",
    "<?",
    "=",
    "+",
    "\\u0041",
    "#LRB#",
    "nkjp:x",
    "\ufffd",
    "\u0301",
    "10 000",
    '<s n="1">',
    "😀",
]

METADATA = {
    "title": 'A "<b>" & \\ | #\t(1)\nline',
    "Rok wydania": 2017,
    "id": "own",
    "tags": ["a", "b"],
    "none": None,
}


def _row(line):
    token, space, lemma, tag, head, relation, spine, attach, ne, upos, feats, ud_head, ud_relation = (
        line.split()
    )
    attach_to, _, height = attach.strip("_").partition(":")
    return (
        {"token": token, "space_after": space == "+", "lemma": lemma, "tag": tag, "ne": ne}
        | {"head": int(head), "relation": relation, "spine": spine.strip("_")}
        | {"attach_to": attach_to or None, "attach_height": int(height) if height else None}
        | {"upos": upos, "feats": feats, "ud_head": int(ud_head), "ud_relation": ud_relation}
    )


HOUSE, CAT = ([_row(line) for line in block.splitlines()] for block in _GOLD.strip().split("\n\n"))


def sentence(forms, heads, spine="NP>N", labels=None):
    """Each form with the same spine, hanging from the top of its head's."""
    return [
        CAT[3]
        | {"token": form, "lemma": form, "space_after": True, "head": head, "ud_head": head, "spine": spine}
        | {"attach_to": spine.split(">")[0], "ne": labels[index] if labels else "O"}
        | (
            {}
            if head
            else {"relation": "root", "ud_relation": "root", "attach_to": None, "attach_height": None}
        )
        for index, (form, head) in enumerate(zip(forms, heads, strict=True))
    ]


def flat(n):
    return sentence(["kot"] * n, [0] + [1] * (n - 1))


def deep(n):
    return sentence(["kot"] * n, range(n))


def awkward():
    rows = sentence(AWKWARD, range(len(AWKWARD)), labels=["B-orgName"] + ["I-orgName"] * (len(AWKWARD) - 1))
    rows[0]["lemma"] = "_"
    return rows


def random_sentence(generator):
    """Any tree: crossing arcs, empty spines, a category twice in a spine, nested entities."""
    n = generator.randint(1, 12)
    order = generator.sample(range(1, n + 1), n)
    heads = {position: generator.choice(order[:index] or [0]) for index, position in enumerate(order)}
    rows = sentence(
        [generator.choice(["kot", "żółw", "ma"]) for _ in order], [heads[p] for p in sorted(heads)]
    )
    for position, row in enumerate(rows, 1):
        is_bare = row["head"] and position not in heads.values() and generator.random() < 0.3
        row["spine"] = "" if is_bare else generator.choice(["NP>N", "S>VP>V", "NP>AdjP>NP>N", "Punct"])
        row["space_after"] = generator.random() < 0.8
    for row in rows:
        if row["head"]:
            spine = rows[row["head"] - 1]["spine"].split(">")
            row["attach_to"] = generator.choice(spine)
            row["attach_height"] = generator.randint(1, spine.count(row["attach_to"]))
    starts = [generator.randrange(n) for _ in range(generator.randint(0, 3))]
    spans = [
        (start, generator.randint(start + 1, n), generator.choice(["date", "geogName"])) for start in starts
    ]
    return [row | {"ne": label} for row, label in zip(rows, entities.to_labels(spans, n), strict=True)]


def document(doc_id, paragraphs, metadata=None):
    """A row of `documents` and the rows of `tokens`, from paragraphs of sentences."""
    text, rows, number = "", [], 0
    for paragraph, sentences in enumerate(paragraphs, 1):
        for tokens in sentences:
            number += 1
            for position, token in enumerate(tokens, 1):
                place = {"doc_id": doc_id, "paragraph": paragraph, "sentence": number, "position": position}
                span = {"start": len(text), "end": len(text) + len(token["token"])}
                rows.append(token | place | span | {"tag_confidence": 0.5, "head_confidence": 0.994})
                text += token["token"] + " " * token["space_after"]
        rows[-1]["space_after"] = paragraph < len(paragraphs)
        text = text.rstrip(" ") + "\r\n\r\n" * (paragraph < len(paragraphs))
    return {"doc_id": doc_id, "text": text, "metadata": json.dumps(metadata or {})}, rows


def make_corpus(path, shards, without=()):
    """`shards` are lists of documents. The columns in `without` are null, as for a model that lacks them."""
    blank = dict.fromkeys(without)
    tables = [
        pa.Table.from_pylist([row | blank for _, rows in shard for row in rows], TOKENS) for shard in shards
    ]
    return write_corpus(
        path, [([row for row, _ in shard], table) for shard, table in zip(shards, tables, strict=True)]
    )


def mixed_shards():
    """Plain, awkward, empty and random documents, and an empty shard."""
    generator = random.Random(1)

    def paragraph():
        return [random_sentence(generator) for _ in range(generator.randint(1, 4))]

    return [
        [
            document("plain", [[HOUSE, CAT], [CAT]], {"genre": "news", "year": 2017}),
            document("empty", [], {"genre": "news"}),
            document('a/b "c" <d>\t\n%20', [[awkward()]], METADATA),
        ],
        [],
        [
            document(f"random{n}", [paragraph(), paragraph()], {"genre": "prose", "year": 2000 + n})
            for n in range(8)
        ],
    ]


def sentences_of(shards):
    """Each sentence's rows."""
    found = []
    for row in (row for shard in shards for _, rows in shard for row in rows):
        if row["position"] == 1:
            found.append([])
        found[-1].append(row)
    return found


def tree_of(rows):
    names = ("head", "relation", "spine", "attach_to", "attach_height")
    return hybrid.decode(*([row[name] for row in rows] for name in names))


def constituents_of(rows):
    """Each constituent's category and positions, by the plain decoder."""
    return sorted(
        (node.category, span) for node, span in hybrid.yields(tree_of(rows)).items() if node.category
    )


def entities_of(rows):
    """Each entity's type and positions."""
    spans = entities.to_spans(row["ne"] for row in rows)
    return sorted((span.type, tuple(range(span.start + 1, span.end + 1))) for span in spans)


def tool(name, *arguments):
    """Run a consumer's command from this environment, and give its output."""
    command = [Path(sys.executable).with_name(name), *arguments]
    everything = os.environ | {"PYTHONPATH": ""}  # Nothing is hidden from it.
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=everything)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
