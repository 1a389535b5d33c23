"""The file formats of treebanks. A new one is a module with a `TreebankFormat`, and a line in FORMATS."""

# Named as text, so that `--help` imports none of them.
FORMATS = {
    "conllu": "conllu.writer:CONLLU",
    "conllup": "conllu.writer:CONLLU_PLUS",
    "conllx": "columns:CONLL_X",
    "iob": "columns:IOB",
    "tiger": "tiger:TIGER",
    "negra": "negra:NEGRA",
    "discbracket": "brackets:DISCBRACKET",
    "penn": "brackets:PENN",
    "alpino": "alpino:ALPINO",
    "tei": "nkjp:TEI",
}
