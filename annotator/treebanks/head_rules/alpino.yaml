# Alpino and Lassy. Complementisers, relative and question words, and conjunctions head their phrases.
head_edges: hd
heads:
  - {edge: cmp|rhd|whd|nucl}
  - {edge: crd, pick: last}
  - {edge: cnj|mwp|dp}
  # The head was an empty node.
  - {edge: body|vc}
  - {edge: predc}
  - {edge: obj1}
  - {edge: su}
  - {edge: det, pick: last}
  - {parent: ROOT, category: smain|du|conj|sv1|whq}
