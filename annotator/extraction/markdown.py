"""Markdown, with its front matter as metadata."""

import re
from typing import Any

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from annotator.errors import InputError
from annotator.extraction import markup
from annotator.extraction.result import Extracted

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_MAX_NESTING = 100

# Without the rule `code`, an indented paragraph is prose. Whether a line break is a wrap is decided later.
_PARSER = (
    MarkdownIt("js-default", {"html": True, "breaks": True, "maxNesting": _MAX_NESTING})
    .use(footnote_plugin)
    .use(tasklists_plugin)
    .disable("code")
)


def extract(source: str) -> Extracted:
    """The prose, without fenced code and the addresses of links."""
    source, metadata = re.sub(r"\r\n?", "\n", source), {}
    if (front := _FRONT_MATTER.match(source)) and (metadata := _fields(front[1])):
        source = source[front.end() :]
    environment: dict[str, Any] = {}
    tokens = [token for token in _PARSER.parse(source, environment) if token.type != "fence"]
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # The parser leaves out what is deeper.
        raise InputError("too_deep", f"lists or quotations are nested {_MAX_NESTING} levels deep")
    tree = markup.parse("<body>" + _PARSER.renderer.render(tokens, _PARSER.options, environment))
    markup.drop_unread(tree)
    for link in tree.find_class("footnote-backref"):
        link.drop_tree()
    if (heading := tree.find(".//h1")) is not None:
        metadata.setdefault("title", markup.text_of(heading))
    return Extracted(markup.text_of(tree), metadata)


def _fields(front: str) -> dict[str, Any]:
    """Nothing, if what stands between two rules is text."""
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(front)):
            raise InputError("bad_header", "the front matter has aliases, which can expand without end")
        fields = yaml.load(front, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        if re.match(r"\s*[\w-]+:", front):
            raise InputError("bad_header", f"the front matter is not valid YAML: {error}") from error
        return {}
    return {str(name): value for name, value in fields.items()} if isinstance(fields, dict) else {}


class _Loader(yaml.SafeLoader):
    """Keeps `007` and `12:30` as written, which YAML reads as numbers in bases 8 and 60."""

    def whole_number(self, node: yaml.ScalarNode) -> int | str:
        return int(node.value) if re.fullmatch(r"0|-?[1-9]\d{0,14}", node.value) else str(node.value)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.whole_number)
