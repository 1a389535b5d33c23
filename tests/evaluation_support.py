"""Small gold files, written tersely."""

NAMES = ("form", "lemma", "upos", "tag", "feats", "head", "relation")


def conllu(*sentences):
    """CoNLL-U from sentences that are lists of comments and of dicts. Unknown keys go to MISC."""
    lines = []
    for sentence in sentences:
        lines += [row for row in sentence if isinstance(row, str)]
        for position, row in enumerate((row for row in sentence if isinstance(row, dict)), 1):
            misc = "|".join(f"{key}={value}" for key, value in row.items() if key not in NAMES and value)
            cells = [position, *(row.get(name, "_") for name in NAMES), "_", misc or "_"]
            lines.append("\t".join(map(str, cells)))
        lines.append("")
    return "\n".join(lines) + "\n"


def rows(names, text):
    """A sentence from lines of values separated by spaces; - leaves a value out."""
    lines = (zip(names.split(), line.split(), strict=True) for line in text.strip().splitlines())
    return [{name: value for name, value in line if value != "-"} for line in lines]


def counts(score):
    return score["correct"], score["predicted"], score["gold"]


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path
