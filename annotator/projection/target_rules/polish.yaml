# Polish, in Universal Dependencies, from tags of the current tagset or NKJP's.
repairs:
  # Agglutinates: zrobili-śmy, zrobili-by-śmy, że-śmy zrobili.
  - token: {tag: "aglt:.*"}
    to:
      - {tag: &past "(praet|winien):.*", side: left, within: 2, over: {form: by}}
      - {tag: "(praet|winien|inf):.*", side: right, within: 8}
    relation: aux:clitic
  # The conditional.
  - token: {form: by, tag: part|qub}
    to:
      - {tag: *past, side: left}
      - {tag: "(praet|winien|inf|imps|pred)(:.*)?", side: right, within: 6}
      - {tag: "(praet|winien|pred)(:.*)?", side: left, within: 4}
    relation: aux:cnd
  - token: {form: się, tag: part|qub}
    to:
      - {tag: &verb "(fin|praet|inf|impt|imps|pcon|pant|ger|pact):.*", lemma: &reflexive "(?!(być|móc|musieć)$).*", side: left, within: 3, over: {tag: "aglt:.*|part|qub|ppron.*"}}
      - {tag: *verb, lemma: *reflexive, side: right, within: 5, over: &inside {tag: "(?!interp|conj|comp).*"}}
      - {tag: *verb, side: left, within: 5}
    relation: expl:pv
  # Negation.
  - token: {form: nie, tag: part|qub|conj}
    to:
      - {tag: &word "(?!interp).*", side: right}
    relation: advmod:neg
  # A numeral depends on its noun, though it may govern the noun's case.
  - token: {tag: "(num|numcol):.*:rec.*"}
    to: &counted
      - {tag: &noun "(subst|depr|ger|brev):.*", side: right, within: 3, over: {tag: "(adj|ppas|pact|num):.*"}}
    relation: nummod:gov
  - token: {tag: "(num|numcol):.*:congr.*"}
    to: *counted
    relation: nummod
  # Modal verbs head their infinitives, where English has auxiliaries.
  - token: {tag: "inf:.*", relation: "(?!conj).*"}
    to:
      - {tag: "(fin|praet|winien|pred|impt|imps)(:.*)?", lemma: "(?!(być|to)$).*", side: left, within: 6, over: {tag: "(?!interp|conj|comp|inf).*"}}
    relation: xcomp
    keeps_dependents: true
  - token: {tag: "bedzie:.*"}
    to:
      - {tag: "(inf|praet):.*", side: right, within: 5, over: *inside}
    relation: aux
  # Faults that noisy links make often: an adjective or a preposition torn from its noun.
  - token: {tag: "(adj|ppas|pact):.*", upos: ADJ}
    to: &agreeing
      - {tag: *noun, side: right, within: 3, over: {tag: "(adj|ppas|pact):.*"}, agree: [case, number, gender]}
    relation: amod
    keeps_dependents: true
  - token: {tag: "adj:.*", upos: DET, lemma: "(?!który$).*"}
    to: *agreeing
    relation: det
  - token: {tag: "adj:.*", upos: ADJ}
    to:
      - {tag: "(subst|ger):.*", side: left, within: 2, over: {tag: "adj:.*"}, agree: [case, number, gender]}
    relation: amod
    keeps_dependents: true
  - token: {tag: "prep:.*"}
    to:
      - {tag: "(subst|depr|ger|ppron12|ppron3|siebie):.*", side: right, within: 6, over: {tag: "(?!prep|fin|praet).*"}, agree: [case]}
      - {tag: *noun, side: right, within: 4, over: {tag: "(num|adj|dig).*"}}
      - {tag: "(adj|adjp|num|adv|dig).*", side: right}
    relation: case
  # A noun in the genitive follows its head. English puts it first, or names the whole with one word.
  - token: {tag: "(subst|ger):..:gen:.*"}
    to:
      - {tag: "(subst|ger):.*", side: left, within: 4, over: {tag: "(adj|ppas|pact):.*"}}
    relation: nmod
    keeps_dependents: true
  # The parts of a name, and a name after a title.
  - token: {upos: PROPN, tag: "subst:.*"}
    to:
      - {tag: "subst:.*", side: left, agree: [case, number]}
    relation: flat
    keeps_dependents: true
  # An adverb before an adjective or another adverb.
  - token: {tag: "adv.*", lemma: bardzo|tak|zbyt|dość|dosyć|mało|całkiem|naprawdę}
    to:
      - {tag: "(adj|adv|ppas).*", side: right}
    relation: advmod
  # A conjunction and a comma belong to what they introduce. Polish writes commas that English lacks.
  - token: {tag: comp, lemma: "(?!(jak|niż|jako|to)$).*"}
    to:
      - {relation: &clausal "conj|advcl.*|ccomp.*|acl.*|csubj.*|parataxis.*|appos", side: right, within: 10, over: &no_stop {tag: "(?!interp).*"}}
      - {tag: "(fin|praet|inf|imps|winien)(:.*)?", lemma: "(?!być$).*", side: right, within: 10, over: *no_stop}
    relation: mark
  - token: {tag: conj}
    to:
      - {relation: conj, side: right, within: 10, over: *no_stop}
    relation: cc
  - token: {form: ","}
    to:
      - {relation: *clausal, side: right, within: 10, over: *no_stop}
      - {relation: *clausal, side: left, within: 20}
    relation: punct
  - token: {form: "[.!?]"}
    to:
      - {tag: "brev:pun", side: left}
      - {relation: root, side: left, within: 200}
    relation: punct

labels:
  - {token: {tag: interp}, relation: punct}
  - {token: {tag: "aglt:.*"}, head: {tag: *past}, relation: aux:clitic}
  - {token: {form: by, tag: part|qub}, relation: aux:cnd}
  - {token: {form: się}, relation: expl:pv}
  - {token: {form: nie, tag: part|qub}, relation: advmod:neg}
  - {token: {tag: "prep:.*"}, relation: case}
  - {token: {tag: comp}, relation: mark}
  - {token: {tag: conj}, relation: cc}
  - {token: {tag: "adv.*|part|qub", relation: "(?!conj|parataxis|advcl|ccomp).*"}, relation: advmod}
  - {token: {tag: "(num|numcol):.*"}, head: {tag: *noun}, relation: nummod}
  - {token: {tag: "adj:.*", upos: DET}, head: {tag: *noun}, relation: det}
  - {token: {tag: "adj:.*", relation: &not_conjunct "(?!conj|acl).*"}, head: {tag: *noun}, relation: amod}
  - {token: {tag: "(ppas|pact):.*", relation: *not_conjunct}, head: {tag: *noun}, relation: acl}
  - {token: {tag: "inf:.*", relation: *not_conjunct}, head: {tag: &clause "(fin|praet|inf|impt|imps|pcon|winien|pred)(:.*)?"}, relation: xcomp}
  # Case tells a noun's function better than the English arc does.
  - {token: {tag: "(subst|ger|ppron12|ppron3):..:nom:.*", relation: &not_apart "(?!conj|appos|flat|parataxis|vocative|advcl|ccomp).*"}, head: {tag: *clause}, relation: nsubj}
  - {token: {tag: "(subst|ger|ppron12|ppron3):..:(dat|inst):.*", relation: "obj|iobj|nsubj.*"}, head: {tag: *clause}, relation: iobj}
  - {token: {tag: "(subst|ger|ppron12|ppron3):..:(acc|gen):.*", relation: "nsubj.*|compound|det"}, head: {tag: *clause}, relation: obj}
  - {token: {tag: "(subst|ger|ppron12|ppron3):..:loc:.*", relation: *not_apart}, head: {tag: *clause}, relation: obl}
  - {token: {tag: "(subst|ger|ppron12|ppron3):.*", relation: *not_apart}, head: {tag: *noun}, relation: nmod}
  - {token: {linked: false}, relation: dep}
