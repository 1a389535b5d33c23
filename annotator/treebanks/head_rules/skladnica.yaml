# Składnica's categories, with its older set of relations. Written from the list of its productions.
head_edges: HD|head|true
heads:
  # A form of several segments: the main verb heads an auxiliary, an ending and the conditional particle.
  - {parent: formaczas, tag: "(inf|praet|fin|impt|imps|pred|winien|pcon|pant)(:.*)?"}
  - {parent: formaczas, category: "(?!condaglt|przyzlo|posiłk).*"}
  - {parent: spójnik, pick: last}
  # A word with an incorporated conjunction.
  - {category: formaczas|formarzecz|formaprzym|formaprzys|formalicz|formawykrz|zaimos|zaimrzecz}
  - {parent: zdanie, category: ff}
  - {category: spójnik, pick: last}
  - {parent: zdanie, category: przec}
  - {parent: fpm|fpmpt|korelat, category: przyimek}
  - {parent: fno|flicz, category: flicz}
  - {parent: fno, category: fno}
  - {parent: fpm, category: fpm}
  - {parent: fps, category: fps}
  - {parent: fpt, category: fpt}
  - {parent: fwe, category: fwe}
  - {parent: posiłk, category: posiłk}
  - {parent: fzd, category: fzd}
  - {parent: zdanie|fzd|wypowiedzenie, category: zdanie}
  - {parent: wypowiedzenie, category: "(?!fno|wypowiedzenie|znakkonca|pauza|cudz|nawias).*"}
  - {parent: fl|fw, category: "f.*|modpart"}
relations:
  - {category: przec|znakkonca|cudz|nawias|pauza|interp, relation: punct}
  - {tag: "aglt:.*", relation: aglt}
  - {tag: qub|part, lemma: by, relation: cond}
  - {tag: qub|part, lemma: się, relation: refl}
  - {tag: qub|part, lemma: nie, relation: neg}
  - {tag: qub|part, lemma: niech|niechaj, relation: imp}
  - {parent: formaczas, relation: aux}
  - {category: spójnik, head_category: spójnik, relation: pre_coord}
  - {parent: fzd, category: zdanie, relation: comp_fin}
  - {head_category: spójnik|przec, relation: conjunct}
  - {head_category: przyimek|flicz, category: fno|fpt|zaimrzecz, relation: comp}
  - {category: fw, parent: zdanie, tag: "(subst|depr|ppron12|ppron3|ger|num):.*nom.*", relation: subj}
  - {category: fw, tag: "(subst|depr|ppron12|ppron3|ger|num|siebie):.*\\b(acc|gen)\\b.*", relation: obj}
  - {category: fw, tag: "(subst|depr|ppron12|ppron3|ger|num|siebie):.*", relation: obj_th}
  - {category: fw, tag: "inf:.*", relation: comp_inf}
  - {category: fw, tag: "comp|(fin|praet|bedzie):.*", relation: comp_fin}
  - {category: fw, tag: "(adj|ppas|pact):.*", relation: pd}
  - {category: fw, relation: comp}
  - {category: "f.*|modpart|modjaki|partykuła|spójnik|korelat", relation: adjunct}
  - {parent: "form.*|spójnik|przyimek", relation: mwe}
