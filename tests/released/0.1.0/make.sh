#!/usr/bin/env bash
# How the files beside this one were made, by forestbench 0.1.0. They stand for what users already
# have: do not make them again. A later release gets a folder of its own.
set -euo pipefail

# Generated rows, with a categorical column, a few gaps and classes that have names.
forestbench data generate blobs --rows 100 --features 3 --classes 3 --separation 1.5 -o blobs.csv
awk -F, 'BEGIN { split("north south east", sides, " "); split("ash elm oak", kinds, " ") }
    NR == 1 { print "x,y,z,side,kind"; next }
    { print $1 "," (NR % 17 ? $2 : "?") "," $3 "," sides[NR % 7 % 3 + 1] "," kinds[$4 % 3 + 1] }' \
    blobs.csv >all.csv
head -n 61 all.csv >train.csv
sed 2,61d all.csv | cut -d, -f 1-4 >queries.csv
head -n 61 blobs.csv >plain.csv
sed 2,61d blobs.csv | cut -d, -f 1-3 >plain-queries.csv
rm blobs.csv all.csv

# model NAME DATA QUERIES OPTION...
model() {
    local costs=()
    [[ $1 != opf* ]] || costs=(--cost --margin)
    forestbench train "$2" -o "models/$1.model" "${@:4}"
    forestbench predict "models/$1.model" "$3" "${costs[@]}" >"models/$1.expected"
}
mkdir models
model opf-zscore train.csv queries.csv --method opf-fast --missing impute --scale zscore
model opf-traditional train.csv queries.csv --method opf-traditional --missing impute --drop 2
model knn-minmax train.csv queries.csv --method knn-fast --missing impute --scale minmax -k 5
model rsfk-zscore train.csv queries.csv --method rsfk-cpu --missing impute --scale zscore -k 3 \
    --trees 2 --leaf-size 8 --explore 0 --seed 9
model opf-plain plain.csv plain-queries.csv --method opf-mst
model knn-plain plain.csv plain-queries.csv --method knn-mpi -k 3 --divide 4

awk -F, 'NR > 1 { print $4 % 3, "qid:" NR % 5, "1:" $1, "2:" $2, "3:" $3 }' plain.csv >letor.txt
forestbench rank letor.txt --population 32 --generations 5 --scale zscore -o weights.ini
forestbench rank letor.txt --weights weights.ini >weights.expected

for config in configs/*.ini; do
    forestbench run "$config" --out "results/$(basename "$config" .ini)" --no-figures
done
for part in 1 2; do
    forestbench run configs/splits.ini --shard $part/2 --out results/splits-$part --no-figures
done
rm -r results/*/{tables,plots,report.html,.lock} results/splits-?/summary.csv
sed -i '/^machine\.host,/s/,.*/,example/; /^warning\.busy,/d' results/*/manifest.csv
