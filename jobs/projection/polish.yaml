# A Polish parser that learns from one file of projected trees alone: --set trees=NAME.
parameters:
  runs: runs
  trees: filtered

name: projected-${trees}
output: ${runs}/projection/${trees}-parser
encoder: {kind: small, width: 128, n_layers: 3, n_heads: 4, inner_width: 192, word_width: 48, n_features: 20000}
head_width: 96

corpora:
  - name: Projected trees
    credit: Model-labelled. Text from Tatoeba (CC BY 2.0 FR), NTREX (Microsoft, CC BY-SA 4.0) and ParaCrawl (CC0).
    train: ${runs}/projection/${trees}.conllu
layers: [tag, ud]

epochs: 1
batch_size: 1000
learning_rate: 0.004
dropout: 0.05
