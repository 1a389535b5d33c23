# Stage 1 of jobs/pl-all.sh: adapters on XLM-R large. Its teacher is the installed pl-fast.
parameters:
  data: ../shared/data
  runs: runs

name: pl-large-first
description: Polish, all layers, as adapters on XLM-R large. For GPUs.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-large-first

encoder:
  kind: pretrained
  name: FacebookAI/xlm-roberta-large
  revision: c23d21b0620b635a76227c604d44e43a9f0ee389
  adapters: {rank: 32, n_layers: 14}
  n_subwords: 50000
  # The lower 18 of its 24 layers.
  config: {num_hidden_layers: 18, attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.05}
head_width: 256
raw_text:
  - ${data}/text/kwjp.jsonl.zst
  - ${data}/text/textbooks.jsonl.zst
  - ${data}/text/wikipedia.jsonl.zst
raw_text_credit: >-
  For the choice of subwords only: KWJP samples (IPI PAN, CC BY 4.0), OpenStax Polska (CC BY 4.0),
  Wikipedia contributors (CC BY-SA).

corpora:
  - name: PDB
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0. The spines are rule-derived.
    train: ${data}/gold/pdb/train.conllu.zst
    dev: ${data}/gold/pdb/dev.conllu.zst
    test: ${data}/gold/pdb/test.conllu.zst
    ud_train: ${data}/gold/pdb-ud/train.conllu.zst
    ud_dev: ${data}/gold/pdb-ud/dev.conllu.zst
    layers: [sentences, segments, tag, lemma, upos, feats, dependencies, spines, ud]
    derive_spines: true
    repeat: 0.7
  # The gold UD trees of these two guide their model-labelled trees in the PDB scheme.
  - name: PDB-UD, more sentences
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    train: ${data}/gold/pdb-ud/train-extra.conllu.zst
    layers: [sentences, segments, tag, lemma, upos, feats, ud]
    teacher: pl-fast
    teacher_layers: [dependencies, spines, entities]
    own_conventions: [dependencies, spines, entities]
    repeat: 0.4
  - name: PDB-UD 2019
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    train: ${data}/gold/pdb-ud/train-2019.conllu.zst
    held_out: 250
    layers: [segments, tag, lemma, upos, feats, ud]
    teacher: pl-fast
    teacher_layers: [dependencies, spines, entities]
    own_conventions: [feats, ud, dependencies, spines, entities]
    repeat: 0.35
  - name: Składnica
    credit: Marcin Woliński, Marek Świdziński, Alina Wróblewska et al.; GPL-3. The spines are rule-derived.
    train: ${data}/gold/skladnica/train.conllu.zst
    layers: [tag, dependencies, spines]
    tagset: old
    derive_spines: true
    relations: {adjunct: adjunct.*|obj_.*, obj_th: obj_.*, comp: comp|obj_.*|adjunct_.*}
    # Unlike PDB, it hangs complementisers from the verb, and some passive participles from the auxiliary.
    doubtful_arcs: ".* complm|ppas:.* _"
    own_conventions: [tag, dependencies, spines]
    repeat: 0.06
  - name: NKJP 1M
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${data}/gold/nkjp/train.conllup.zst
    held_out: 300
    test: ${data}/gold/nkjp/test.conllup.zst
    tagset: old
    own_conventions: [tag, lemma]
    repeat: 0.07
    nameless_share: 0.03
  - name: NKJP 1M, more press
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${data}/gold/nkjp/train-press.conllup.zst
    layers: [entities]
    repeat: 0.1
    nameless_share: 0.03

weights: {tag: 1.5, dependencies: 2.5, ud: 2, entities: 3, spines: 0.3, feats: 0.3}
epochs: 6
decay_share: 0.6
batch_size: 420
learning_rate: 0.0015
head_replays: 3
dropout: 0.1
