# Stage 3 of jobs/pl-all.sh: the small encoder learns from the gold corpora and from pl-large.
parameters:
  data: ../shared/data
  runs: runs

name: pl-fast
description: Polish, all layers. The default model.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast

encoder:
  kind: small
  n_layers: 8
  n_heads: 4
  subwords_from: FacebookAI/xlm-roberta-large
  n_subwords: 16000
  n_features: 48000
raw_text:
  - ${data}/text/kwjp.jsonl.zst
  - ${data}/text/novels.jsonl.zst
  - ${data}/text/pdb-sentences.jsonl.zst
  - ${data}/text/sejm.jsonl.zst
  - ${data}/text/statutes.jsonl.zst
  - ${data}/text/textbooks.jsonl.zst
  - ${data}/text/web.jsonl.zst
  - ${data}/text/wikipedia.jsonl.zst
raw_text_credit: >-
  The five texts above, statutes (official material), ELTeC-pol (public domain) and OpenStax Polska (CC BY 4.0).

corpora_from: pl-large-first.yaml
corpora:
  - {name: PDB, repeat: 4}
  - name: PDB-UD, more sentences
    teacher: ${runs}/pl-large
    own_conventions: []
    repeat: 3
  - name: PDB-UD 2019
    teacher: ${runs}/pl-large
    own_conventions: [feats, ud]
    repeat: 2
  - {name: Składnica, repeat: 0.5}
  - {name: NKJP 1M, held_out: 0, dev: "${data}/gold/nkjp/dev.conllup.zst", repeat: 1, nameless_share: 0.4}
  - {name: "NKJP 1M, more press", repeat: 1.5, nameless_share: 0.2}
  - name: UD Polish-LFG
    credit: Agnieszka Patejuk, Adam Przepiórkowski; GPL-3.
    train: ${data}/gold/lfg/train.conllu.zst
    layers: [tag, upos, ud]
    tagset: old
    own_conventions: [tag, upos, ud]
    repeat: 0.4
  - name: PDB's text
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    text: ["${data}/text/pdb-sentences.jsonl.zst"]
    teacher: ${runs}/pl-large
    copies: &copies {capitals: 0.03, lower_case: 0.05, no_diacritics: 0.03}
  - name: KWJP samples
    credit: IPI PAN; CC BY 4.0.
    text: ["${data}/text/kwjp.jsonl.zst"]
    teacher: ${runs}/pl-large
    copies: *copies
  - name: Wikipedia
    credit: Wikipedia contributors, through PoQuAD; CC BY-SA.
    text: ["${data}/text/wikipedia.jsonl.zst"]
    teacher: ${runs}/pl-large
    copies: *copies
  - name: Web texts
    credit: 8TAGS (Dadas et al.; GPL-3); reviews (Kocoń, Zaśko-Zielińska, Miłkowski; CC BY-SA 4.0).
    text: ["${data}/text/web.jsonl.zst"]
    max_characters: 1000000
    teacher: ${runs}/pl-large
    copies: *copies
  - name: Sejm speeches
    credit: Official material.
    text: ["${data}/text/sejm.jsonl.zst"]
    max_characters: 1000000
    teacher: ${runs}/pl-large
    copies: *copies
  # The installed pl-fast picks the sentences of these five.
  - name: NKJP's hardest sentences
    credit: The NKJP Consortium; CC BY 3.0 PL.
    text: ["${data}/gold/nkjp/train.conllup.zst"]
    hardest: {n_segments: 400000}
    teacher: ${runs}/pl-large
    teacher_layers: [tag, lemma, upos, feats, dependencies, spines, ud]
    copies: *copies
  - name: The web's hardest sentences
    credit: 8TAGS (Dadas et al.; GPL-3); reviews (Kocoń, Zaśko-Zielińska, Miłkowski; CC BY-SA 4.0).
    text: ["${data}/text/web.jsonl.zst"]
    hardest: {n_segments: 210000}
    teacher: ${runs}/pl-large
    copies: *copies
  - name: The Sejm's hardest sentences
    credit: Official material.
    text: ["${data}/text/sejm.jsonl.zst"]
    max_characters: 13000000
    hardest: {n_segments: 210000}
    teacher: ${runs}/pl-large
    copies: *copies
  - name: The novels' hardest sentences
    credit: ELTeC-pol; public domain.
    text: ["${data}/text/novels.jsonl.zst"]
    max_characters: 6000000
    hardest: {n_segments: 80000}
    teacher: ${runs}/pl-large
    copies: *copies
  - name: The textbooks' hardest sentences
    credit: OpenStax Polska; CC BY 4.0.
    text: ["${data}/text/textbooks.jsonl.zst"]
    hardest: {n_segments: 60000}
    teacher: ${runs}/pl-large
    copies: *copies

weights: {tag: 1.5, dependencies: 2, ud: 1.2, entities: 3, spines: 0.3, feats: 0.3}
min_rule_count: 10
epochs: 29
patience: 100
decay_share: 0.8
batch_size: 16000
learning_rate: 0.007
dropout: 0.2
