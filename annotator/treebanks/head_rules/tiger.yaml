# TIGER and NEGRA, which mark no head in noun phrases, prepositional phrases and coordination.
head_edges: HD
heads:
  - {parent: PP, edge: AC}
  - {parent: NP|PP, edge: NK, category: NN|NE|PN|MPN|NP|CNP|TRUNC|FM}
  - {parent: NP|PP, edge: NK, category: PPER|PIS|PDS|PRELS|PRF|PWS|PPOSS}
  - {parent: NP|PP, edge: NK, pick: last}
  - {edge: PH}
  - {edge: CJ}
  - {edge: PNC|NMC|ADC|AVC, pick: last}
  - {parent: DL, edge: DH}
  # A clause whose verb is left out.
  - {parent: S|VP, edge: OC}
  - {parent: S|VP, edge: PD}
  - {parent: S|VP, edge: SB}
  - {parent: S|VP, edge: OA}
  - {parent: ROOT, category: S|CS|DL}
