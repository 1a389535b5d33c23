#!/usr/bin/env bash
# A Polish parser from English trees and parallel text, with each step of the method scored.
#   jobs/projection/run.sh DATA RUNS      with annotator and eflomal-align on the PATH
set -euo pipefail
data=${1:-../shared/data} runs=${2:-runs}
here=$(dirname "$0") work=$runs/projection

python "$here/pairs.py" english "$work" "$data"/parallel/*.tsv.zst
[ -d "$runs/english" ] || annotator train "$here/english.yaml" --set data="$data" --set runs="$runs"
[ -f "$work/pl.stems" ] || python "$here/pairs.py" annotate "$work" "$data"/parallel/*.tsv.zst --english-model "$runs/english"

# Three alignment sets: lemmas in both directions, and stems in one.
[ -f "$work/forward.txt" ] || eflomal-align -s "$work/en.lemmas" -t "$work/pl.lemmas" -f "$work/forward.txt" -r "$work/reverse.txt"
[ -f "$work/stems.txt" ] || eflomal-align -s "$work/en.stems" -t "$work/pl.stems" -f "$work/stems.txt"

step() {
  name=$1
  shift
  if [ ! -d "$work/$name-parser" ]; then
    annotator project --source "$work/en.conllu" --target "$work/pl.conllu" --output "$work/$name.conllu" "$@"
    annotator train "$here/polish.yaml" --set runs="$runs" --set trees="$name"
  fi
  annotator evaluate "$data/gold/pdb-ud/test.conllu.zst" --model "$work/$name-parser" --gold-segments
}
sets=(--alignments "$work/forward.txt" "$work/reverse.txt" "$work/stems.txt")
step plain --alignments "$work/forward.txt" --plain
step induced "${sets[@]}"
step labelled "${sets[@]}" --rules polish --no-repairs
step repaired "${sets[@]}" --rules polish
step filtered "${sets[@]}" --rules polish --max-non-projective 30 --max-unlabelled 10
