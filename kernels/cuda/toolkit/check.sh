#!/bin/sh
# Prints the static CUDA runtime that belongs to the nvcc given as $1, or says why that nvcc
# cannot build the kernels.
set -eu
nvcc=$1

major=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\)\..*/\1/p')
if [ "${major:-0}" -lt 12 ]; then
    echo "$nvcc is older than CUDA 12" >&2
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
