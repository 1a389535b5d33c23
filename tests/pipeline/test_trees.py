"""Trees under the schemes' rules, from the shipped model's outputs and from random ones."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from udtools import Validator

from annotator.arrays import offsets_of
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.trees import TreeDecoder
from annotator.pipeline.word_columns import KEEPS_UPOS
from annotator.trees import hybrid
from annotator.trees.dependencies import best_trees

CONLLU = ("token", "lemma", "upos", "tag", "feats", "ud_head", "ud_relation")


@pytest.fixture(scope="module")
def validator():
    return Validator(lang="pl", level=5, output=None, max_store=0)


def errors(validator, sentence):
    rows = enumerate(zip(*(sentence[name] for name in CONLLU), strict=True), 1)
    lines = ["\t".join(map(str, [position, *row, "_", "_"])) for position, row in rows]
    state = validator.validate_sentence(
        ["# sent_id = 1", f"# text = {' '.join(sentence['token'])}", *lines, ""]
    )
    return [incident.message for incident in state.error_tracker if incident.is_error()]


def gaps(sentence):
    """Each discontinuous constituent's category and words."""
    root = hybrid.decode(
        *(sentence[name] for name in ("head", "relation", "spine", "attach_to", "attach_height"))
    )
    return {
        (node.category, " ".join(sentence["token"][position - 1] for position in positions))
        for node, positions in hybrid.yields(root).items()
        if len(hybrid.stretches(positions)) > 1
    }


def noise(labels, n_sentences, *, seed=0):
    """Random outputs, with each sentence's first segment and the word columns."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 12, n_sentences)
    n, widths = lengths.sum(), np.repeat(lengths, lengths)

    def ids(name, *shape):
        return random.integers(0, len(labels[name]), (n, *shape))

    outputs = Outputs(np.ones(n, bool), **{name: ids(name) for name in ("tag", "spine") if name in labels})
    for prefix in [prefix for prefix in ("", "ud_") if f"{prefix}relation" in labels]:
        arrays = {
            "arcs": random.normal(size=widths.sum()).astype(np.float32) * 2,
            "likely_heads": (random.integers(0, 99, (n, 1)) + np.arange(2)) % widths[:, None],
            "relation": ids(f"{prefix}relation", 2, 2),
            "relation_scores": -np.sort(random.exponential(4, (n, 2, 2))).astype(np.float16),
        }
        outputs = replace(outputs, **{prefix + name: array for name, array in arrays.items()})
    if "spine" in labels:
        outputs = replace(outputs, attach_to=ids("attach_to", 2), attach_height=ids("attach_height", 2))
    features = [
        [f"{name.removeprefix('feats.')}={value}" for value in values[1:]]
        for name, values in labels.items()
        if name.startswith("feats.")
    ]
    tokens = random.choice(["być", "to", "zostać", "nie", "kot", "kot", ",", "+"], n).tolist()
    words = {
        "token": tokens,
        "lemma": tokens,
        "tag": ["ign"] * n,
        "upos": random.choice(labels["upos"], n).tolist(),
        "feats": [
            "|".join(values[random.integers(len(values))] for values in features if random.random() < 0.15)
            or "_"
            for _ in range(n)
        ],
    }
    return outputs, offsets_of(lengths), words


def decode(labels, outputs, offsets, words):
    decoder = TreeDecoder(Vocabulary([], [], labels=labels))
    arrays = {name: pa.array(values) for name, values in words.items()}
    columns = decoder.columns(
        SimpleNamespace(offsets=offsets), outputs, np.arange(offsets[-1]), offsets, arrays
    )
    return words | {name: pa.array(values).to_pylist() for name, values in columns.items()}


def sentences(columns, offsets):
    return [{name: values[start:end] for name, values in columns.items()} for start, end in pairwise(offsets)]


def as_an_earlier_graph_gives_them(outputs):
    lacking = [prefix + name for prefix in ("", "ud_") for name in ("likely_heads", "relation_scores")]
    single = ("relation", "ud_relation", "attach_to", "attach_height")
    firsts = {name: getattr(outputs, name).reshape(len(outputs.begins), -1)[:, 0] for name in single}
    return replace(outputs, **dict.fromkeys(lacking), **firsts)


@pytest.mark.parametrize("graph", [lambda outputs: outputs, as_an_earlier_graph_gives_them])
def test_whatever_the_network_says_the_trees_obey_both_schemes(fast, validator, graph):
    labels = fast.folder.vocabulary.labels
    outputs, offsets, words = noise(labels, 250)
    for sentence in sentences(decode(labels, graph(outputs), offsets, words), offsets):
        assert errors(validator, sentence) == []
        gaps(sentence)  # Raises unless the columns describe a hybrid tree.
        arcs = list(zip(sentence["head"], sentence["relation"], strict=True))
        assert all(count == 1 for (_, name), count in Counter(arcs).items() if name in ("subj", "obj"))
        for head, relation in arcs:
            if head and arcs[head - 1][1] in ("punct", "aglt", "refl", "neg"):
                assert relation in ("punct", "abbrev_punct")


def test_a_settled_upos_stays_and_the_relation_gives_way(fast, validator):
    labels = fast.folder.vocabulary.labels
    outputs, offsets, words = noise(labels, 60)
    n = offsets[-1]
    words |= {"token": ["to"] * n, "lemma": ["to"] * n, "upos": ["X"] * n, "feats": ["Foreign=Yes"] * n}
    columns = decode(labels, outputs, offsets, words | {KEEPS_UPOS: [True] * n})
    assert set(columns["upos"]) == {"X"}
    assert not any(errors(validator, sentence) for sentence in sentences(columns, offsets))


def test_labels_of_an_unknown_scheme_get_the_best_tree_and_the_relations_for_its_heads():
    labels = {"relation": ["su", "obj1", "mod"], "ud_relation": ["dobj", "nsubj", "punct"], "upos": ["NOUN"]}
    outputs, offsets, words = noise(labels, 50)
    columns = decode(labels, outputs, offsets, words)
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    for prefix in ("", "ud_"):
        heads, _ = best_trees(getattr(outputs, f"{prefix}arcs"), offsets, outputs.begins)
        assert columns[f"{prefix}head"] == heads.tolist()
        likely, relations = getattr(outputs, f"{prefix}likely_heads"), getattr(outputs, f"{prefix}relation")
        rows, ranks = np.nonzero((likely == heads[:, None] - 1) & (likely != places[:, None]))
        assert set(ranks) == {0, 1}
        expected = np.take(labels[f"{prefix}relation"], relations[rows, ranks, 0])
        assert np.take(columns[f"{prefix}relation"], rows).tolist() == expected.tolist()


def test_another_language_keeps_its_auxiliaries_features_and_crossing_arcs():
    labels = {"ud_relation": ["aux", "obj", "nsubj"], "upos": ["AUX", "PRON", "VERB"]}
    words = {
        "token": ["Was", "hat", "er", "sagen", "wollen"],
        "lemma": ["was", "haben", "er", "sagen", "wollen"],
        "upos": ["PRON", "AUX", "PRON", "VERB", "VERB"],
        "feats": ["Degree=Pos", "Mood=Ind", "Poss=Yes", "Polarity=Neg", "VerbForm=Part"],
    }
    heads, relations = np.array([3, 4, 4, 4, 4]), np.array([1, 0, 2, 1, 0])
    arcs = np.eye(5, dtype=np.float32)[heads] / 10
    columns = decode(
        labels,
        Outputs(np.ones(5, bool), ud_arcs=arcs.ravel(), ud_relation=relations),
        np.array([0, 5]),
        words,
    )
    assert columns == words | {
        "ud_head": [4, 5, 5, 5, 0],
        "ud_relation": ["obj", "aux", "nsubj", "obj", "root"],
    }


@pytest.mark.parametrize("lacking", ["upos", "feats", "lemma", "tag"])
def test_a_model_without_a_layer_of_words_still_has_one_subject_for_a_head(fast, lacking):
    labels = fast.folder.vocabulary.labels
    outputs, offsets, words = noise(labels, 40)
    labels = {name: labels[name] for name in labels if not name.startswith(lacking.replace("lemma", "rule"))}
    del words[lacking]
    columns = decode(labels, replace(outputs, tag=outputs.tag if "tag" in labels else None), offsets, words)
    assert lacking not in columns
    for sentence in sentences(columns, offsets):
        arcs = zip(sentence["ud_head"], sentence["ud_relation"], strict=True)
        subjects = [head for head, relation in arcs if relation.startswith(("nsubj", "csubj"))]
        assert len(subjects) == len(set(subjects))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ten lód trzeba najpierw skruszyć.", {("VP", "Ten lód najpierw skruszyć")}),
        ("Dzieci będą mi dokuczać.", {("V", "będą dokuczać"), ("VP", "będą dokuczać")}),
        ("Odwiedził nie tylko polityków, ale i praktyków.", set()),
        ("Miejsce urodzenia: Serang, Banten, Indonezja.", set()),
    ],
)
def test_real_gaps_stay_and_false_ones_go(fast, validator, text, expected):
    sentence = fast.annotate(text).to_pydict()
    assert gaps(sentence) == expected
    assert errors(validator, sentence) == []
