# Stage 2 of jobs/pl-all.sh: the small encoder, trained from nothing on the gold corpora.
parameters:
  data: ../shared/data
  runs: runs

name: pl-fast-gold
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast-gold

encoder:
  kind: small
  subwords_from: FacebookAI/xlm-roberta-base
  n_subwords: 16000
  n_features: 52000
raw_text: ["${data}/text"]
raw_text_credit: >-
  KWJP samples (IPI PAN, CC BY 4.0), Sejm speeches and statutes (official material), ELTeC-pol (public domain),
  OpenStax Polska (CC BY 4.0), Wikipedia contributors (CC BY-SA).

corpora_from: pl-small-teacher.yaml
corpora:
  - {name: PDB, repeat: 3}
  - {name: "PDB-UD, more sentences", repeat: 2}
  - {name: PDB-UD 2018, repeat: 2}
  - {name: Składnica, repeat: 1}
  - {name: UD Polish-LFG, repeat: 0.6}
  - {name: NKJP 1M, repeat: 0.7}

weights: {dependencies: 2, ud: 2, entities: 2, spines: 0.5, feats: 0.5}
precision: float32
epochs: 3
decay_share: 0.0001 # The next stage lowers the learning rate.
batch_size: 2000
learning_rate: 0.003
dropout: 0.15
