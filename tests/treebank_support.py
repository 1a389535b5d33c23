"""Small treebanks, and short ways to compare trees."""

from annotator.treebanks.findings import Findings
from annotator.treebanks.reading import read_as_is

# "Nowy kupił dom .", in which the object is discontinuous and the full stop hangs from nothing.
TIGER = """<corpus><body><s id="s1"><graph root="n2"><terminals>
<t id="t1" word="Nowy" lemma="nowy" pos="adj" morph="sg:acc"/>
<t id="t2" word="kupił" lemma="kupić" pos="praet"/>
<t id="t3" word="dom" lemma="dom" pos="subst" morph="--"><secedge label="x" idref="n2"/></t>
<t id="t4" word="." lemma="." pos="interp"/>
</terminals><nonterminals>
<nt id="n1" cat="NP"><edge label="adjunct" idref="t1"/><edge label="HD" idref="t3"/></nt>
<nt id="n2" cat="S"><edge label="HD" idref="t2"/><edge label="obj" idref="n1"/></nt>
</nonterminals></graph></s></body></corpus>
"""
NEGRA = """#FORMAT 4
#BOT ORIGIN
0 somewhere
#EOT ORIGIN
#BOS s1 0 0 0 %% a comment
Nowy\tnowy\tadj\tsg:acc\tadjunct\t500
kupił\tkupić\tpraet\t--\tHD\t501
dom\t\tdom\tsubst\t--\tHD\t500\tx\t501
.\t.\tinterp\t--\t--\t0
#500\t--\tNP\t--\tobj\t501
#501\t--\tS\t--\t--\t0
#EOS s1
"""
DISCBRACKET = (
    "(VROOT (S (NP-obj (adj:sg:acc-adjunct 0=Nowy) (subst-HD 2=dom)) (praet-HD 1=kupił)) (interp 3=.))\ts1\n"
)
ALPINO = """<alpino_ds><node cat="VROOT" rel="top">
<node cat="S" rel="--"><node rel="su" index="1"/>
<node rel="HD" begin="1" word="kupił" lemma="kupić" pt="praet"/>
<node cat="NP" rel="obj"><node rel="adjunct" begin="0" word="Nowy" lemma="nowy" postag="adj:sg:acc"/>
<node rel="HD" begin="2" word="dom" lemma="dom" pos="subst"/></node></node>
<node rel="--" begin="3" word="." lemma="." pt="interp"/></node><sentence sentid="s1"/></alpino_ds>
"""
SAMPLES = {"a.xml": TIGER, "a.export": NEGRA, "a.discbracket": DISCBRACKET, "b.xml": ALPINO}
SHAPE = "(VROOT (S (obj:NP adjunct:1 HD:3) HD:2) 4)"


def shape(node):
    label = f"{node.relation}:" if node.relation else ""
    if node.is_leaf:
        return f"{label}{node.position}"
    return f"({label}{node.category} {' '.join(map(shape, node.children))})"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def read(path, format_=None):
    """The sentences as the file has them, and the findings."""
    findings = Findings()
    return read_as_is(path, format_, None, findings)[0], findings


def conllu(rows, **comments):
    """A sentence from `form/tag/head/relation` words."""
    lines = [f"# {key} = {value}" for key, value in comments.items()]
    for position, word in enumerate(rows.split(), 1):
        form, tag, head, relation = [*word.split("/"), "_", "_", "_"][:4]
        lines.append("\t".join([str(position), form, form.lower(), "_", tag, "_", head, relation, "_", "_"]))
    return "\n".join(lines) + "\n\n"
