"""The schemes' rules, against the treebanks and the validator."""

import json
from importlib.resources import files

import numpy as np
import pytest
from support import SHARED, needs_shared

from annotator.model.folder import ModelFolder
from annotator.treebanks.reading import read_treebank
from annotator.trees import pdb, polish_ud, ud


def permitted(name):
    return json.loads((files("udtools") / "data" / f"{name}.json").read_bytes())


def test_features_are_permitted_only_where_the_validator_permits_them():
    for name, feature in permitted("feats")["features"]["pl"].items():
        bearers = {
            (upos, value) for upos, values in feature["byupos"].items() for value in values if values[value]
        }
        if feature["permitted"] and not all(polish_ud.is_permitted(f"{name}=", upos) for upos in ud.UPOS):
            ours = {
                (upos, value)
                for _, value in bearers
                for upos in ud.UPOS
                if polish_ud.is_permitted(f"{name}={value}", upos)
            }
            assert ours <= bearers, name


@pytest.mark.parametrize("model", ["pl-fast", "pl-large"])
def test_the_shipped_labels_are_recognised_and_permitted(model):
    labels = ModelFolder.find(model).vocabulary.labels
    assert pdb.is_pdb(labels["relation"]) and ud.is_ud(labels["ud_relation"])
    relations = {name for name, entry in permitted("deprels")["deprels"]["pl"].items() if entry["permitted"]}
    assert {ud.OBSOLETE_IN_POLISH.get(label, label) for label in labels["ud_relation"]} <= relations


@needs_shared
def test_the_treebank_has_no_feature_or_auxiliary_that_we_forbid():
    treebank = read_treebank(SHARED / "data/gold/pdb-ud/train.conllu.zst")
    words = {(token.upos, token.feats, token.lemma) for sentence in treebank for token in sentence.tokens}
    assert all(polish_ud.is_permitted(each, upos) for upos, feats, _ in words for each in feats.split("|"))
    assert {lemma for upos, _, lemma in words if upos == "AUX"} <= polish_ud.LEMMA_TRAITS.keys()


@needs_shared
def test_the_treebank_obeys_the_rules_of_its_scheme():
    treebank = [sentence.tokens for sentence in read_treebank(SHARED / "data/gold/pdb/train.conllu.zst")]
    grammar = pdb.pdb_grammar(sorted({token.relation for tokens in treebank for token in tokens} - {"root"}))
    for tokens in treebank:
        kinds = [int(token.tag == "interp") for token in tokens]
        roles = grammar.roles[kinds, [grammar.relations.index(token.relation) for token in tokens]]
        heads = np.array([token.head for token in tokens])
        assert not roles["cost"].any()
        assert not (roles["group"] & roles["refuses"][heads - 1])[heads > 0].any()
        assert not roles["follows_head"][heads > np.arange(len(heads))].any()
