"""Imports run one way."""

import ast
import re
from graphlib import TopologicalSorter

from support import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "annotator").rglob("*.py")
}


def imported_by(module):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("annotator"):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in MODULES else node.module for member in members)


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: set(imported_by(module)) for module in MODULES}).static_order()
    assert set(order) >= set(MODULES)


def test_a_package_imports_only_those_above_it_on_the_architecture_page():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    cells = re.findall(r"^\| (`.+?) \|", page.partition("## Packages")[2].partition("\n## ")[0], re.MULTILINE)
    ranks = {name: rank for rank, cell in enumerate(cells) for name in re.findall(r"`(\w+)`", cell)}

    def package(module):
        return module.split(".")[1]

    inside = [module for module in MODULES if module not in ("annotator", "annotator.__main__")]
    upward = [
        (module, other)
        for module in inside
        for other in imported_by(module)
        if other != "annotator" and package(other) != package(module)
        if ranks[package(other)] >= ranks[package(module)]
    ]
    assert len(ranks) > 10
    assert upward == []
