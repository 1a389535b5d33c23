import random
import re
from itertools import combinations

import click
import pytest
from viewing_support import LAYER_CHOICES, TORN, labels, only, picture_of, table_of

from annotator.names.table import base_forms
from annotator.sentences.table import to_sentences
from annotator.viewing import svg, terminal
from annotator.viewing.picture import svg_file


def printed(columns):
    [sentence] = to_sentences(table_of(columns))
    return click.unstyle("\n".join(terminal.lines(sentence, base_forms(sentence, polish=True))))


def tree_of(heads):
    """Columns for a tree in which every word heads one phrase."""
    return {
        "token": ["w"] * len(heads),
        "head": heads,
        "relation": ["adjunct_locat" if head % 2 else "obj" for head in heads],
        "spine": ["XP>X"] * len(heads),
        "attach_to": ["XP" if head else None for head in heads],
        "attach_height": [1 if head else None for head in heads],
    }


def drawn_tree(columns):
    """The part of a picture that is above the words."""
    return picture_of(columns).find("{*}g/{*}g")


def n_crossings(picture):
    """How often a horizontal edge of the tree passes through a vertical line."""
    data = " ".join(path.get("d") for path in picture.iterfind(".//{*}path"))
    verticals = [tuple(map(int, found)) for found in re.findall(r"M (\d+) (\d+) V (\d+)", data)]
    horizontals = [tuple(map(int, found)) for found in re.findall(r"M (\d+) (\d+) H (\d+) Q", data)]
    return sum(
        min(start, end) < x < max(start, end) and top < y < bottom
        for start, y, end in horizontals
        for x, top, bottom in verticals
    )


def test_spines_stand_over_their_words_in_order():
    picture = picture_of(TORN)
    nodes = sorted(labels(picture, "category"), key=lambda label: label[2])
    spines = [
        ">".join(name for name, x, _ in nodes if x == word_x) for _, word_x, _ in labels(picture, "word")
    ]
    assert spines == TORN["spine"]


def test_each_relation_lies_on_its_edge():
    picture = drawn_tree(TORN)
    words = [x for _, x, _ in labels(picture_of(TORN), "word")]
    nodes = {(name, x): y for name, x, y in labels(picture, "category")}
    relations = {name: (x, y) for name, x, y in labels(picture, "relation")}
    assert len(relations) == 4
    for word, head, relation, parent in zip(
        words, TORN["head"], TORN["relation"], TORN["attach_to"], strict=True
    ):
        if head:
            x, y = relations[relation]
            assert min(word, words[head - 1]) < x < max(word, words[head - 1])
            assert 0 < nodes[parent, words[head - 1]] - y < 12


def test_edges_cross_only_where_a_constituent_has_a_gap():
    torn = drawn_tree(tree_of([3, 0, 2]))
    assert n_crossings(torn) == len(torn.findall(".//{*}rect[@class='node broken']")) == 1
    whole = drawn_tree(tree_of([2, 4, 2, 0, 6, 4, 4]))
    assert n_crossings(whole) == len(whole.findall(".//{*}rect[@class='node broken']")) == 0


def test_entities_nest_under_their_words():
    picture = picture_of(TORN)
    words = [x for _, x, _ in labels(picture, "word")]
    boxes = [
        {key: int(box.get(key)) for key in ("x", "y", "width")}
        for box in picture.iterfind(".//{*}rect[@class='span']")
    ]
    covered = [[index for index, x in enumerate(words) if 0 < x - box["x"] < box["width"]] for box in boxes]
    assert covered == [[1, 2], [1], [2]]
    assert boxes[0]["y"] < boxes[1]["y"] == boxes[2]["y"]


@pytest.mark.parametrize("seed", range(20))
def test_no_labels_overlap_in_a_tangled_tree(seed):
    chance = random.Random(seed)
    order = chance.sample(range(1, 16), 15)
    heads = [chance.choice(order[: order.index(position)] or [0]) for position in range(1, 16)]
    boxes = []
    for label in drawn_tree(tree_of(heads)).iterfind(".//{*}text"):
        if label.get("class") in ("category", "relation"):
            width = svg.text_width(label.text, label.get("class"))
            left = (
                int(label.get("x")) - width * {"start": 0, "middle": 0.5, "end": 1}[label.get("text-anchor")]
            )
            boxes.append((left, left + width, int(label.get("y"))))
    assert len(boxes) == 30 + 14
    for one, other in combinations(boxes, 2):
        assert one[1] <= other[0] or other[1] <= one[0] or abs(one[2] - other[2]) >= 14


def test_the_deepest_sentence():
    columns = tree_of(list(range(400))) | {"spine": ["XP>A>B>X"] * 400, "ud_head": list(range(400))}
    assert len(labels(picture_of(columns), "category")) == 1600
    assert max(map(len, printed(columns).splitlines()[2:])) < 200


@pytest.mark.parametrize("layers", LAYER_CHOICES)
def test_any_choice_of_layers(layers):
    picture, text = picture_of(only(layers)), printed(only(layers))
    assert [word for word, _, _ in labels(picture, "word")] == TORN["token"]
    relations = {name for name, _, _ in labels(picture, "relation")}
    assert ("subj" in relations, "nsubj" in relations) == ("relation" in layers, "ud_relation" in layers)
    assert ("└─" in text) == ("head" in layers or "ud_head" in layers)
    assert "None" not in text + "".join(picture.itertext())


def test_text_stays_text():
    tokens = ["<script>", "&amp;", '"]]>', "\x1b[2J\0", "e" * 100_000]
    columns = TORN | {"token": tokens, "lemma": tokens}
    expected = [*tokens[:3], "\ufffd[2J\ufffd", "e" * 39 + "…"]
    assert [word for word, _, _ in labels(picture_of(columns), "word")] == expected
    assert all(token in printed(columns) for token in expected)


def test_the_terminal_view():
    assert printed(TORN).split("\n\n")[2:] == [
        "ROOT>S\n"
        "├─ obj NP (discontinuous: 1, 5)\n"
        "│  ├─ adjunct AdjP>Adj Nową (1)\n"
        "│  └─ N pracę (5)\n"
        "├─ subj NP\n"
        "│  ├─ N Anna (2)\n"
        "│  └─ ne N Lis (3)\n"
        "└─ V ma (4)",
        "persName: Anna Lis\n  persName.forename: Anna\n  persName.surname: Lis\n",
    ]


def test_base_forms_and_normal_spellings_show_where_they_differ():
    columns = {"token": ["w", "Lodzi"], "normal": ["w", "Łodzi"], "ne": ["O", "B-placeName.settlement"]}
    columns |= {"lemma": ["w", "Łódź"], "tag": ["prep:loc:nwok", "subst:sg:loc:f"]}
    lines = [line.split() for line in printed(columns).splitlines()]
    assert ["1", "w", "w", "prep:loc:nwok"] in lines
    assert ["2", "Lodzi", "Łodzi", "Łódź", "subst:sg:loc:f"] in lines
    assert ["placeName.settlement:", "Lodzi", "→", "Łódź"] in lines
    assert "normal" not in printed(columns | {"normal": columns["token"]})
    picture = svg_file(to_sentences(table_of(columns)), polish=True)
    assert ">Łodzi<" in picture and ">placeName.settlement: Łódź<" in picture
