# Stage 1 of jobs/pl-all.sh: multilingual MiniLM with its vocabulary cut to Polish, fine-tuned on the gold corpora.
# The stages of pl-fast take their corpora from this file.
parameters:
  data: ../shared/data
  runs: runs

name: pl-small-teacher
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-small-teacher

encoder:
  kind: pretrained
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  n_subwords: 22000
  config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.05}
head_width: 160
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
    repeat: 1.5
  - name: PDB-UD, more sentences
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0.
    train: ${data}/gold/pdb-ud/train-extra.conllu.zst
    layers: [sentences, segments, tag, lemma, upos, feats, ud]
    repeat: 1
  - name: PDB-UD 2018
    credit: Alina Wróblewska, Agata Savary (PARSEME 1.1); CC BY-SA 4.0 or GPL-3.
    train: ${data}/gold/pdb-ud/train-2018.conllu.zst
    layers: [sentences, segments, tag, lemma, upos, ud]
    tagset: old
    own_conventions: [tag, lemma, upos, ud]
    repeat: 0.6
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
    repeat: 0.2
  - name: NKJP 1M
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${data}/gold/nkjp/train.conllup.zst
    dev: ${data}/gold/nkjp/dev.conllup.zst
    test: ${data}/gold/nkjp/test.conllup.zst
    tagset: old
    own_conventions: [tag, lemma]
    repeat: 0.25

weights: {dependencies: 2, ud: 2, entities: 2, spines: 0.5, feats: 0.5}
epochs: 8
batch_size: 800
learning_rate: 0.002
pretrained_learning_rate: 0.0002
decay_share: 0.7
dropout: 0.1
