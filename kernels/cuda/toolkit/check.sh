#!/bin/sh
# Usage: check.sh NVCC OBJECT
# Compiles probe.cu to OBJECT and prints the static CUDA runtime that belongs to NVCC, or says why
# that nvcc cannot build the kernels.
set -eu
nvcc=$1

major=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\)\..*/\1/p')
if [ "${major:-0}" -lt 12 ]; then
    echo "$nvcc is older than CUDA 12" >&2
    exit 1
fi

if ! said=$("$nvcc" -std=c++17 -Xcompiler=-fPIC -c "$(dirname "$0")/probe.cu" -o "$2" 2>&1)
then
    echo "$nvcc cannot compile; it needs a g++ of a version that it supports, which NVCC_CCBIN" \
        "can name. It says:" >&2
    echo "$said" | head -n 8 >&2
    exit 1
fi

folders=$("$nvcc" --dryrun -o none none.o 2>&1 | sed -n 's/^#\$ LIBRARIES=//p' | tr -d '"' |
    sed 's/-L//g')
for folder in $folders "$(dirname "$nvcc")/../lib64" "/usr/lib/$(uname -m)-linux-gnu"; do
    if [ -f "$folder/libcudart_static.a" ]; then
        realpath "$folder/libcudart_static.a"
        exit 0
    fi
done
echo "found no libcudart_static.a for $nvcc" >&2
exit 1
