# The first stage of pl-fast: the small encoder, trained from nothing on the gold corpora.
#   annotator train jobs/pl-fast-gold.yaml --set data=/path/to/data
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

corpora:
  - name: PDB
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0. The spines are rule-derived.
    train: ${data}/gold/pdb/train.conllu.zst
    dev: ${data}/gold/pdb/dev.conllu.zst
    ud_train: ${data}/gold/pdb-ud/train.conllu.zst
    ud_dev: ${data}/gold/pdb-ud/dev.conllu.zst
    layers: [segments, tag, lemma, upos, feats, dependencies, spines, ud]
    derive_spines: true
    repeat: 3
  - name: PDB-UD, more sentences
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    train: ${data}/gold/pdb-ud/train-extra.conllu.zst
    layers: [segments, tag, lemma, upos, feats, ud]
    repeat: 2
  - name: PDB-UD 2018
    credit: Alina Wróblewska, Agata Savary (PARSEME 1.1); CC BY-SA 4.0 or GPL-3.
    train: ${data}/gold/pdb-ud/train-2018.conllu.zst
    layers: [segments, tag, lemma, upos, ud]
    tagset: old
    own_conventions: [tag, lemma, upos, ud]
    repeat: 2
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
    repeat: 1
  - name: UD Polish-LFG
    credit: Agnieszka Patejuk, Adam Przepiórkowski; GPL-3.
    train: ${data}/gold/lfg/train.conllu.zst
    layers: [tag, upos, ud]
    tagset: old
    own_conventions: [tag, upos, ud]
    repeat: 0.6
  - name: NKJP 1M
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${data}/gold/nkjp/train.conllup.zst
    dev: ${data}/gold/nkjp/dev.conllup.zst
    tagset: old
    own_conventions: [tag, lemma]
    repeat: 0.7

weights: {dependencies: 2, ud: 2, entities: 2, spines: 0.5, feats: 0.5}
precision: float32
epochs: 3
decay_share: 0.0001 # The second stage lowers the learning rate.
batch_size: 2000
learning_rate: 0.003
dropout: 0.15
