#!/usr/bin/env bash
# Text parsing speed on one core, on generated files of each kind and on any FILE given (unpacked).
# Usage: bench/parse_speed.sh [FILE...]
set -euo pipefail
build=$(readlink -f "${FORESTBENCH_BUILD:-$(dirname "$0")/../build}")
ninja -C "$build" forestbench bench/parse-speed >/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

generate() {
    "$build/forestbench" data generate "$@" --rows 50000 --features 50
}

(
    cd "$work"
    generate blobs -o floats.csv
    generate blobs -o floats.libsvm
    generate blobs -o libopf.txt --to libopf-text
    generate lattice -o digits.csv
    tr ',.' ';,' <floats.csv | sed 's/$/\r/' >decimal-commas.csv
    sed 's/,/","/g; s/.*/"&"/' floats.csv >quoted.csv
    sed '1!s/,/  /g; 1d' floats.csv >aligned.txt
    sed '1!{s/0,/north,/g; s/1,/south,/g; s/2,/east,/g; s/3,/west,/g}' digits.csv >words.csv
    {
        echo '@relation floats'
        printf '@attribute x%d real\n' {1..50}
        printf '@attribute class {1,2}\n@data\n'
        sed 1d floats.csv
    } >floats.arff
)
for file in "$work"/* "$@"; do
    (cd "$(dirname "$file")" && "$build/bench/parse-speed" "$(basename "$file")")
done
