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

random_cells() {
    awk -v words="$1" 'BEGIN {
        count = split(words, word)
        for (i = 1; i <= 50000 * 51; i++)
            printf "%s%s", word[1 + int(rand() * count) % count], i % 51 ? "," : "\n"
    }'
}

(
    cd "$work"
    generate blobs -o floats.csv
    generate blobs -o floats.libsvm
    generate blobs -o libopf.txt --to libopf-text
    random_cells '0 1 2 3 4 5 6 7 8 9' >digits.csv
    random_cells 'north south east west' >words.csv
    random_cells 'x o b' >letters.csv
    tr ',.' ';,' <floats.csv | sed 's/$/\r/' >decimal-commas.csv
    sed 's/,/","/g; s/.*/"&"/' floats.csv >quoted-floats.csv
    sed 's/,/","/g; s/.*/"&"/' words.csv >quoted-words.csv
    sed '1!s/,/  /g; 1d' floats.csv >aligned.txt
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
