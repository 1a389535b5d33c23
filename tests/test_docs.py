"""The docs hold to the product."""

import re
from pathlib import Path

import pytest
from support import ROOT

from annotator.cli.main import cli
from annotator.model.folder import SHIPPED, ModelFolder
from annotator.trees.ud import OBSOLETE_IN_POLISH

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_page_of_labels_has_those_of_the_shipped_models_and_no_others():
    models = [ModelFolder.find(card.parent).vocabulary.labels for card in SHIPPED.glob("*/card.json")]
    labels = {name: {label for model in models for label in model[name]} for name in models[0]}
    expected = {
        "Word classes": {tag.split(":")[0] for tag in labels["tag"]},
        "Values in a tag": {value for tag in labels["tag"] for value in tag.split(":")[1:]},
        "Relations in the PDB scheme": labels["relation"] | {"root"},
        "Parts of speech in Universal Dependencies": labels["upos"],
        "Relations in Universal Dependencies": labels["ud_relation"] - set(OBSOLETE_IN_POLISH)
        | {"root", "dep"},
        "Categories of constituents": {
            name for spine in labels["spine"] if spine for name in spine.split(">")
        },
        "Entity types": {label[2:] for stack in labels["ne"] - {"O"} for label in stack.split("|")},
    }
    found = {}
    for section in (ROOT / "docs" / "labels.md").read_text("utf-8").split("\n## ")[1:]:
        rows = [line for line in section.splitlines() if line.startswith("|")]
        found[section.splitlines()[0]] = set(re.findall(r"`(.+?)`", "".join(rows)))
    assert found == expected


def test_the_python_page_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("Anna Nowak mieszka w Krakowie i bardzo lubi swojego starego kota.", "utf-8")
    cli(["run", "text.txt", "--output", "corpus", "--workers", "1", "--gpus", "0"], standalone_mode=False)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    printed = capsys.readouterr().out
    for part in (
        "Muzeum Narodowym Muzeum Narodowe",
        "Anna Anna subst:sg:nom:f subj pracuje",
        "'Kraków'",
        "'kota'",
    ):
        assert part in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in _anchors(path)):
            broken.append(f"{target}#{anchor}")
    assert broken == []


def _anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
