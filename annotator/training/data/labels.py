"""Gold tokens as labels of the network's classifiers, and the inventories of those labels."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from annotator.errors import UserError
from annotator.layers import FEATURE_PREFIX, LAYER_OF_OUTPUT, Layer, layer_of
from annotator.model.vocabulary import NO_VALUE
from annotator.sentences.sentence import Token
from annotator.text import lemmas, tagset
from annotator.text.word_cache import WordCache
from annotator.training.data.aligned import Aligned
from annotator.trees.grammar import ROOT_RELATION

Label = str | tuple[str, ...] | re.Pattern[str] | None
"""One label; any of several; any that matches; or no gold value."""
Labels = dict[str, Sequence[Label]]
"""For each output, a label for each token."""


def labels_of(data: Aligned, word_cache: WordCache) -> Labels:
    """Features are all under the name `feats.`, and are taken apart when they are numbered."""
    tokens, corpus, layers = data.tokens, data.dataset.corpus, data.dataset.layers
    rule_of = cache(lemmas.rule_of)

    def relation(name: str | None, head: int | None) -> Label:
        return None if name in (None, ROOT_RELATION) or not head else corpus.relations.get(name or "", name)

    readers: dict[str, Callable[[Token], Label]] = {
        "tag": lambda token: token.tag,
        "case": lambda token: token.lemma and lemmas.case_of(token.lemma),
        "upos": lambda token: token.upos,
        FEATURE_PREFIX: lambda token: token.feats,
        "relation": lambda token: relation(token.relation, token.head),
        "spine": lambda token: token.spine,
        "attach_to": lambda token: token.attach_to,
        "attach_height": lambda token: str(token.attach_height) if token.attach_height else None,
        "ud_relation": lambda token: relation(token.ud_relation, token.ud_head),
        "ne": lambda token: token.ne,
    }
    labels: Labels = {
        name: list(map(read, tokens)) for name, read in readers.items() if layer_of(name) in layers
    }
    if "lemma" in layers:  # A rule is applied to the normal spelling, so it is learnt from that.
        pairs = zip(tokens, data.forms, strict=True)
        labels["rule"] = [token.lemma and rule_of(form, token.lemma) for token, form in pairs]
    if "tag" in labels and corpus.tagset == "old":
        resolve = cache(lambda entry, lemma, tag: _current_tags(word_cache, entry, lemma, tag))
        entries = data.pieces.entry[data.firsts].tolist()
        labels["tag"] = [
            token.tag and resolve(entry, token.lemma, token.tag)
            for token, entry in zip(tokens, entries, strict=True)
        ]
    return labels


def _current_tags(word_cache: WordCache, entry_id: int, lemma: str | None, old: str) -> Label:
    """The current tags that an old one may stand for. The dictionary settles most; the rest stay open."""
    entry = word_cache.entries[entry_id]
    fitting = [
        (item.lemma, tag)
        for item in entry.analyses + entry.longer
        for tag in item.reading.tags
        if tagset.fits(old, tag)
    ]
    tags = sorted({tag for other, tag in fitting if other == lemma} or {tag for _, tag in fitting})
    if tags:
        return tags[0] if len(tags) == 1 else tuple(tags)
    return tagset.pattern(old)


def parse_features(feats: str) -> dict[str, str]:
    return {
        FEATURE_PREFIX + name: value
        for name, _, value in (item.partition("=") for item in feats.split("|"))
        if value
    }


def inventories(
    labelled: list[tuple[Aligned, Labels]],
    layers: set[Layer],
    known: dict[str, list[str]],
    min_rule_count: int,
) -> dict[str, list[str]]:
    """Each classifier's labels: the `known` ones of a model being fine-tuned, then the corpora's."""
    counts: dict[str, Counter[str]] = {}
    for data, labels in labelled:
        for name, values in labels.items():
            # A tag or a lemma in other conventions is still one that the language has.
            if layer_of(name) not in data.dataset.corpus.own_conventions or name in ("tag", "rule"):
                _count(counts, name, Counter(values))
    counts["rule"] = Counter({rule: n for rule, n in counts.get("rule", {}).items() if n >= min_rule_count})
    heights = [int(height) for height in counts.pop("attach_height", {})]
    fixed = {
        "segment": ["I", "B"],
        "rule": [lemmas.IDENTITY],
        "case": list(lemmas.CASES),
        "ne": ["O"],
        "attach_height": [str(height) for height in range(1, max(heights, default=1) + 1)],
    }
    result = {}
    for name in sorted({*counts, *fixed, *known}, key=str.lower):  # UD orders features this way.
        first = [NO_VALUE] if name.startswith(FEATURE_PREFIX) else fixed.get(name, [])
        inventory = list(dict.fromkeys([*known.get(name, []), *first, *sorted(counts.get(name, {}))]))
        if layer_of(name) in layers and inventory:
            result[name] = inventory
    for name, layer in LAYER_OF_OUTPUT.items():
        if layer in layers and name not in result and not name.endswith("arcs"):
            raise UserError(f"no corpus in the model's own conventions gives a {name} for the {layer} layer")
    return result


def _count(counts: dict[str, Counter[str]], name: str, values: Counter[Label]) -> None:
    for value, n in values.items():
        if name == FEATURE_PREFIX and isinstance(value, str):
            for feature, item in parse_features(value).items():
                counts.setdefault(feature, Counter())[item] += n
        elif isinstance(value, str | tuple):
            for item in [value] if isinstance(value, str) else value:
                counts.setdefault(name, Counter())[item] += n
