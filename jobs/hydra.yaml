# The thesis's recipe: HerBERT large on the whole of PDB and NKJP 1M, with syntax weighted four to one.
# It needs a GPU. Point the parameters at the official training parts:
#   annotator train jobs/hydra.yaml --set pdb=DIR --set pdb_ud=DIR --set nkjp=DIR
# The optimiser is our AdamW, where the thesis has RMSprop.
parameters:
  encoder: allegro/herbert-large-cased
  pdb: ../shared/data/gold/pdb
  pdb_ud: ../shared/data/gold/pdb-ud
  nkjp: ../shared/data/gold/nkjp
  runs: runs

name: hydra
licence: CC BY-NC-SA 4.0
output: ${runs}/hydra

encoder:
  kind: pretrained
  name: ${encoder}
head_width: 512

corpora:
  - name: PDB
    credit: Alina Wróblewska, IPI PAN; CC BY-NC-SA 4.0. The spines are rule-derived.
    train: ${pdb}/train.conllu.zst
    dev: ${pdb}/dev.conllu.zst
    ud_train: ${pdb_ud}/train.conllu.zst
    ud_dev: ${pdb_ud}/dev.conllu.zst
    layers: [segments, tag, lemma, upos, feats, dependencies, spines, ud]
    derive_spines: true # Leave this out for a treebank with gold spines.
  - name: NKJP 1M
    credit: The NKJP Consortium; CC BY 3.0 PL.
    train: ${nkjp}/train.conllup.zst
    dev: ${nkjp}/dev.conllup.zst
    tagset: old
    own_conventions: [tag, lemma]

weights: {dependencies: 4, spines: 4, ud: 4}
epochs: 50
patience: 4
batch_size: 1000
learning_rate: 0.0005
pretrained_learning_rate: 0.00001
dropout: 0.1
