"""The few SVG shapes that the pictures use, and text measured without a browser."""

import unicodedata
from html import escape

from annotator.viewing.visible import showable

SIZES = {"word": 16, "lemma": 12, "tag": 11, "category": 12, "relation": 11, "entity": 11, "caption": 10}

# These three fonts share their metrics, so one estimate of widths serves every system.
STYLE = (
    "svg text{font-family:Helvetica,Arial,'Liberation Sans',sans-serif;fill:#1c2430}"
    + "".join(f"svg .{kind}{{font-size:{size}px}}" for kind, size in SIZES.items())
    + "svg .word{font-weight:bold}svg .lemma{font-style:italic}svg .tag,svg .caption{fill:#5f6b7a}"
    "svg .category{font-weight:bold;fill:#1d4f91}svg .relation{fill:#176b45}svg .entity{fill:#63308f}"
    "svg .heading{font-size:13px}svg path{fill:none}svg .paper{fill:#fff}"
    "svg .spine{stroke:#1d4f91;stroke-width:2}svg .edge{stroke:#6f7d8f;stroke-width:1.2}"
    "svg .gap{stroke:#fff;stroke-width:8}svg .arrow{fill:#6f7d8f}"
    "svg .node{fill:#e8f0fb;stroke:#1d4f91}svg .span{fill:#f1e8fa;stroke:#a77fcb}"
    "svg .node.broken{fill:#fff0dc;stroke:#b45309}svg .edge.broken{stroke:#b45309}"
)

_WIDTHS = {
    **dict.fromkeys("ijl'|", 0.24),
    **dict.fromkeys("ftłIr .,:;!/()[]-\\", 0.32),
    **dict.fromkeys("mMW%@—…", 0.95),
    "w": 0.74,
}


def text_width(text: str, kind: str) -> float:
    """About how many pixels `text` takes in the style `kind`, erring on the wide side."""

    def of(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF":
            return 1.25
        return _WIDTHS.get(character) or (0.73 if character.isupper() else 0.56)

    return sum(map(of, text)) * SIZES.get(kind, 13) * (1.1 if kind in ("word", "category") else 1)


def text(x: float, y: float, content: str, kind: str, anchor: str = "middle") -> str:
    """Text with its baseline at `y`."""
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text class="{kind}" {place}>{escape(showable(content))}</text>' if content else ""


def box(x: float, y: float, width: float, height: float, kind: str) -> str:
    """A rounded rectangle, from its top left corner."""
    return f'<rect class="{kind}" x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" rx="4"/>'


def path(kind: str, *steps: str | float) -> str:
    """A path from its commands and coordinates."""
    data = " ".join(step if isinstance(step, str) else f"{step:.0f}" for step in steps)
    return f'<path class="{kind}" d="{data}"/>'


def group(shapes: list[str], y: float = 0, tooltip: str = "") -> str:
    """Shapes moved down by `y`, with a text to show under the pointer."""
    title = f"<title>{escape(showable(tooltip))}</title>" if tooltip else ""
    move = f' transform="translate(0 {y:.0f})"' if y else ""
    return f"<g{move}>{title}{''.join(shapes)}</g>"


def image(content: str, width: float, height: float, description: str, *, standalone: bool) -> str:
    """An `svg` element. One that stands alone has the style and a white ground, for dark pages too."""
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    label = f'role="img" aria-label="{escape(showable(description))}"'
    if not standalone:
        return f"<svg {size} {label}>{content}</svg>"
    ground = f"<style>{STYLE}</style>{box(0, 0, width, height, 'paper')}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {label}>{ground}\n{content}</svg>\n'
