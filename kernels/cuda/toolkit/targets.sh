#!/bin/sh
# Usage: targets.sh NVCC [all | TARGET...]
# Prints the GPU targets to compile for, such as 80 for compute capability 8.0. With none named,
# they are those of this machine's cards. A second line has the target of the PTX, the portable
# code that a card without code of its own compiles when the program first starts.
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

ptx=75
if [ $# -eq 0 ]; then
    # shellcheck disable=SC2046 # a list of numbers
    set -- $(cards)
    if [ $# -eq 0 ]; then
        # As on a cluster's login node. Hopper's best kernel cannot be compiled from portable PTX.
        set -- 90
    elif [ "$(nearest "$@" | wc -l)" -eq $# ]; then
        # A target's own PTX costs no time, but Hopper's runs on no other card.
        ptx=$(nearest "$@" | sort -n | awk '$1 != 90 { print ($1 < 75 ? 75 : $1); exit }')
    fi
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
nearest "$@" | sort -nu | xargs
echo "$ptx"
