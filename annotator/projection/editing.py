"""Applies labelling and repair rules to a target sentence's tree."""

from collections import Counter
from functools import lru_cache

from annotator.projection.graphs import case
from annotator.projection.rules import Label, Match, ProjectionRules, Repair, Target
from annotator.projection.valency import Valency, argument_of
from annotator.sentences.sentence import Token
from annotator.text.tagset import GENDERS, NUMBERS

LABELLED, REPAIRED = "relations changed by rules", "heads changed by repairs"

_VALUES = {"number": NUMBERS, "gender": GENDERS}


class Editor:
    """Works on `ud_head` and `ud_relation`, and counts its changes."""

    def __init__(self, rules: ProjectionRules, valency: Valency, counts: Counter[str]) -> None:
        self._rules, self._valency, self._counts = rules, valency, counts
        self._tokens: list[Token] = []
        self._linked: list[bool] = []
        self._rules_for = lru_cache(1 << 16)(self._find_rules)

    def edit(self, tokens: list[Token], linked: list[bool]) -> None:
        self._tokens, self._linked = tokens, linked
        rules = [self._rules_for(token.form, token.lemma, token.tag, token.upos) for token in tokens]
        # Repairs come first, so that labels are chosen for the final heads.
        repairs = sorted((number, index) for index, (_, own) in enumerate(rules) for number in own)
        settled = {index for number, index in repairs if self._repair(self._rules.repairs[number], index)}
        for index, (labels, _) in enumerate(rules):
            token = tokens[index]
            if token.ud_head and index not in settled:
                relation = self._relation(index, token.ud_head - 1, labels)
                if relation != token.ud_relation:
                    self._counts[LABELLED] += 1
                token.ud_relation = relation

    def _find_rules(
        self, form: str, lemma: str | None, tag: str | None, upos: str | None
    ) -> tuple[list[Label], list[int]]:
        """Those that a word may fit, whatever its place in a tree."""
        token = Token(form, lemma=lemma, tag=tag, upos=upos)
        return (
            [rule for rule in self._rules.labels if _word_fits(rule.token, token)],
            [number for number, rule in enumerate(self._rules.repairs) if _word_fits(rule.token, token)],
        )

    def _fits(self, match: Match, index: int) -> bool:
        token = self._tokens[index]
        return (
            (match.relation is None or bool(match.relation.fullmatch(token.ud_relation or "")))
            and match.linked in (None, self._linked[index])
            and _word_fits(match, token)
        )

    def _relation(self, index: int, head: int, rules: list[Label]) -> str | None:
        frame = self._valency.get((self._tokens[head].lemma or "").lower())
        if frame and (relation := frame.get(argument_of(index + 1, self._tokens))):
            return relation
        for rule in rules:
            if self._fits(rule.token, index) and (rule.head is None or self._fits(rule.head, head)):
                return rule.relation
        return self._tokens[index].ud_relation

    def _repair(self, rule: Repair, index: int) -> bool:
        token = self._tokens[index]
        if not self._fits(rule.token, index):
            return False
        if rule.unless_head and token.ud_head and self._fits(rule.unless_head, token.ud_head - 1):
            return False
        for target in rule.to:
            if (head := self._find(target, index)) is not None:
                if token.ud_head != head + 1:
                    self._counts[REPAIRED] += 1
                self._attach(index, head, keeps_dependents=rule.keeps_dependents)
                token.ud_relation = rule.relation
                return True
        return False

    def _find(self, target: Target, index: int) -> int | None:
        step = 1 if target.side == "right" else -1
        for other in range(index + step, index + step * (target.within + 1), step):
            if not 0 <= other < len(self._tokens):
                break
            ends = self._tokens[index], self._tokens[other]
            if self._fits(target, other) and all(_agree(name, *ends) for name in target.agree):
                return other
            if target.over and not self._fits(target.over, other):
                break
        return None

    def _attach(self, index: int, head: int, *, keeps_dependents: bool) -> None:
        """A new head that was below the token first takes the token's place, so the tree stays one."""
        tokens = self._tokens
        token, new_head = tokens[index], tokens[head]
        above = new_head.ud_head
        while above and above != index + 1:
            above = tokens[above - 1].ud_head
        if above:
            new_head.ud_head, new_head.ud_relation = token.ud_head, token.ud_relation
        token.ud_head = head + 1
        for position, other in enumerate(tokens):
            is_on_its_side = above and (position < index) == (head < index)
            if other.ud_head == index + 1 and (is_on_its_side or not keeps_dependents):
                other.ud_head = head + 1


def _word_fits(match: Match, token: Token) -> bool:
    return bool(
        (match.tag is None or match.tag.fullmatch(token.tag or ""))
        and (match.upos is None or match.upos.fullmatch(token.upos or ""))
        and (match.lemma is None or match.lemma.fullmatch(token.lemma or ""))
        and (match.form is None or match.form.fullmatch(token.form.lower()))
    )


def _agree(category: str, first: Token, second: Token) -> bool:
    values = [_value(category, token) for token in (first, second)]
    return not all(values) or values[0] == values[1]


def _value(category: str, token: Token) -> str:
    """From a Polish tag or, failing that, from FEATS."""
    if category == "case":
        return case(token)
    own = next((part for part in (token.tag or "").split(":") if part in _VALUES[category]), "")
    return own or (token.feats or "").partition(f"{category.title()}=")[2].partition("|")[0]
