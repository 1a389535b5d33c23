"""A name's mentions in one document help one another."""

import numpy as np
import pyarrow as pa

from annotator.pipeline.entities import EntityLabeller

LABELS = ["O", "B-orgName", "B-persName"]
SURE_PERSON, LEANS_TO_CLUB, LEANS_TO_NOTHING = [0, 0, 9], [0, 5, 4], [0.1, 0.3, -9]


def label(tokens, lemmas, scores, parts):
    ids = np.tile([0, 1, 2, 0], (len(tokens), 1))
    scores = np.take_along_axis(np.array(scores, np.float32), ids, 1)
    words = {"token": pa.array(tokens), "lemma": pa.array(lemmas)}
    offsets = np.arange(len(tokens) + 1)
    return EntityLabeller(LABELS).column(scores, ids, offsets, np.array(parts), words).to_pylist()


def test_a_sure_mention_settles_a_doubtful_one_in_its_own_document_only():
    scores = [SURE_PERSON, LEANS_TO_CLUB, LEANS_TO_CLUB, LEANS_TO_CLUB]
    labels = label(
        ["Lech", "Lechem", "Legią", "Lechem"], ["Lech", "Lech", "Legia", "Lech"], scores, [0, 0, 0, 1]
    )
    assert labels == ["B-persName", "B-persName", "B-orgName", "B-orgName"]


def test_sure_mentions_may_differ():
    assert label(["Lech"] * 3, ["Lech"] * 3, [SURE_PERSON, SURE_PERSON, [0, 9, 0]], [0] * 3)[2] == "B-orgName"


def test_an_entity_that_is_barely_likelier_than_none_is_left_out():
    assert label(["izba"], ["izba"], [LEANS_TO_NOTHING], [0]) == ["O"]
