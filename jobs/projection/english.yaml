# The source-language parser. Both parts of UD English-EWT that are at hand are its training data.
parameters:
  data: ../shared/data
  runs: runs

name: english
output: ${runs}/english
dictionary: false
encoder:
  kind: pretrained
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  n_subwords: 20000
  config: {num_hidden_layers: 6, attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.05}
raw_text: ["${runs}/projection/english.txt"]

corpora:
  - {name: UD English-EWT dev, credit: Silveira et al.; CC BY-SA 4.0., train: "${data}/gold/english-ewt/dev.conllu.zst"}
  - {name: UD English-EWT test, credit: Silveira et al.; CC BY-SA 4.0., train: "${data}/gold/english-ewt/test.conllu.zst"}
layers: [segments, lemma, upos, ud]

weights: {ud: 2}
epochs: 7
batch_size: 500
pretrained_learning_rate: 0.0003
decay_share: 0.8
dropout: 0.1
