#!/usr/bin/env bash
# How the files beside this one were made, by forestbench 0.1.0. They stand for models that users
# already have: do not make them again. A new format gets a new folder.
set -euo pipefail

# Generated rows, with a categorical column, a few gaps and classes that have names.
forestbench data generate blobs --rows 100 --features 3 --classes 3 --separation 1.5 -o blobs.csv
awk -F, 'BEGIN { split("north south east", sides, " "); split("ash elm oak", kinds, " ") }
    NR == 1 { print "x,y,z,side,kind"; next }
    { print $1 "," (NR % 17 ? $2 : "?") "," $3 "," sides[NR % 7 % 3 + 1] "," kinds[$4 % 3 + 1] }' \
    blobs.csv >all.csv
head -n 61 all.csv >train.csv
sed 2,61d all.csv | cut -d, -f 1-4 >queries.csv

forestbench train train.csv --method opf-fast --missing impute --scale zscore -o opf.model
forestbench train train.csv --method knn-fast --missing impute --scale minmax -k 5 -o knn.model
forestbench predict opf.model queries.csv --cost >opf.expected
forestbench predict knn.model queries.csv >knn.expected
rm blobs.csv all.csv train.csv
