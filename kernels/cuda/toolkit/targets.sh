#!/bin/sh
# Usage: targets.sh NVCC [all | TARGET...]
# Prints the GPU targets to compile for, such as 80 for compute capability 8.0. With none named,
# they are those of this machine's cards.
set -eu
known=$("$1" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -n)
shift

# Code for one target runs on the later cards of its family, which share the major number.
nearest() {
    for card in "$@"; do
        echo "$known" | awk -v card="$card" \
            'int($1 / 10) == int(card / 10) && $1 <= card { best = $1 } END { if (best) print best }'
    done
}

cards() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^\([0-9][0-9]*\)\.\([0-9]\)$/\1\2/p'
}

if [ $# -eq 0 ]; then
    # Without a card, as on a cluster's login node: PTX serves all but Hopper, whose best kernel
    # cannot be compiled from portable PTX.
    found=$(cards)
    # shellcheck disable=SC2086 # a list of numbers
    set -- ${found:-90}
elif [ "$*" = all ]; then
    set -- 60 70 75 80 90 100 110 120
else
    # shellcheck disable=SC2046 # a list of numbers
    set -- $(echo "$*" | sed 's/90a/90/')
    for target in "$@"; do
        if ! echo "$known" | grep -qxF -- "$target"; then
            echo "gpu_targets is 'all' or some of $(echo "$known" | xargs), not '$target'" >&2
            exit 1
        fi
    done
fi
nearest "$@" | sort -nu
