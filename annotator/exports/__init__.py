"""From a corpus to the files that search engines and treebank tools read."""

# Each format's module in `formats`, and its class. Named as text, so that `--help` imports none of them.
FORMATS = {
    "conllu": "conllu:Conllu",
    "cwb": "cwb:Cwb",
    "manatee": "manatee:Manatee",
    "blacklab": "blacklab:BlackLab",
    "tei": "tei:Tei",
    "tiger": "trees:Tiger",
    "negra": "trees:Negra",
    "discbracket": "trees:Discbracket",
}
