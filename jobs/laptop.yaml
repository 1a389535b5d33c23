# A small job that leaves the machine usable. From the repository's root:
#
#     annotator run --job jobs/laptop.yaml                              # the bundled example
#     annotator run --job jobs/laptop.yaml my-texts/ --output my-corpus
inputs: [annotator/example.txt]
output: example-corpus
model: pl-fast
workers: 2
gpus: 0
