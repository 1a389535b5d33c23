"""Lemmas of the usual words: lower-case ones whose predicted lemma and tag are in the dictionary."""


def confirmed_lemmas(list entries, list tags, list rules):
    """For each entry, the lower-case lemma that `apply_rule` gives and `correct` keeps, or else None.

    A rule is as `rule_parts` gives it, or None for a word that is not to be tried.
    """
    return [
        None if rule is None else _confirmed(entry, tag, rule)
        for entry, tag, rule in zip(entries, tags, rules)
    ]


cdef _confirmed(entry, str tag, tuple rule):
    cdef str form = entry.form
    cdef Py_ssize_t end = len(form) - <Py_ssize_t>rule[1]
    if rule[0] or end <= 0 or not form.isalpha():
        return None
    cdef str lemma = (form[:end] + <str>rule[2]).lower()
    for analysis in entry.analyses:
        if analysis.lemma == lemma and analysis.reading.rank < 2 and tag in analysis.reading.tags:
            return analysis.lemma
    return None
