# The second stage of pl-fast: it learns from the gold corpora and from pl-base's labels.
# Run jobs/pl-fast-gold.yaml first, then:
#   annotator train jobs/pl-fast.yaml --set data=/path/to/data
parameters:
  data: ../shared/data
  runs: runs
  teacher: pl-base

name: pl-fast
description: Polish, all layers. The default model.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast
start_from: ${runs}/pl-fast-gold

corpora:
  - name: PDB
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0. The spines are rule-derived.
    train: ${data}/gold/pdb/train.conllu.zst
    dev: ${data}/gold/pdb/dev.conllu.zst
    test: ${data}/gold/pdb/test.conllu.zst
    ud_train: ${data}/gold/pdb-ud/train.conllu.zst
    ud_dev: ${data}/gold/pdb-ud/dev.conllu.zst
    layers: [segments, tag, lemma, upos, feats, dependencies, spines, ud]
    derive_spines: true
    repeat: 2.5
  - name: PDB-UD, more sentences
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    train: ${data}/gold/pdb-ud/train-extra.conllu.zst
    layers: [segments, tag, lemma, upos, feats, ud]
    repeat: 1.5
  - name: PDB-UD 2018
    credit: Alina Wróblewska, Agata Savary (PARSEME 1.1); CC BY-SA 4.0 or GPL-3.
    train: ${data}/gold/pdb-ud/train-2018.conllu.zst
    layers: [segments, tag, lemma, upos, ud]
    tagset: old
    own_conventions: [tag, lemma, upos, ud]
    repeat: 0.7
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
    repeat: 0.5
  - name: UD Polish-LFG
    credit: Agnieszka Patejuk, Adam Przepiórkowski; GPL-3.
    train: ${data}/gold/lfg/train.conllu.zst
    layers: [tag, upos, ud]
    tagset: old
    own_conventions: [tag, upos, ud]
    repeat: 0.3
  - name: NKJP 1M
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${data}/gold/nkjp/train.conllup.zst
    dev: ${data}/gold/nkjp/dev.conllup.zst
    test: ${data}/gold/nkjp/test.conllup.zst
    tagset: old
    own_conventions: [tag, lemma]
    teacher: ${teacher}
    teacher_layers: [dependencies, spines, ud]
    repeat: 0.6
  - name: Wikipedia and KWJP samples
    credit: Wikipedia contributors (CC BY-SA); IPI PAN (CC BY 4.0).
    text: ["${data}/text/wikipedia.jsonl.zst", "${data}/text/kwjp.jsonl.zst"]
    teacher: ${teacher}
    repeat: 0.4

weights: {tag: 1.5, entities: 3, ud: 0.7, spines: 0.3, feats: 0.5}
epochs: 11
batch_size: 2000
learning_rate: 0.003
decay_share: 0.8
dropout: 0.1
