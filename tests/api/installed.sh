#!/usr/bin/env bash
# Installs the working tree twice, from a `meson dist` tarball and from a git clone, deletes the
# source, and uses each installed copy as a user would.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

quietly() {
    "$@" >"$scratch/log" 2>&1 || {
        cat "$scratch/log" >&2
        echo "failed: $*" >&2
        return 1
    }
}

# A repository with one commit, so that changes that are not committed yet are checked too.
snapshot() {
    git init -q --bare -b main origin.git
    local git=(git --git-dir "$scratch/origin.git" --work-tree "$root" -C "$root"
        -c user.name=check -c user.email=check@localhost -c commit.gpgsign=false)
    "${git[@]}" add --all
    "${git[@]}" commit -q -m snapshot
}

# Prints the first block of C in a Markdown file.
example_in() {
    awk '/^```c$/ { inside = 1; next } inside && /^```$/ { exit } inside' "$1"
}

check_example() {
    local prefix=$1 flags
    read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs forestbench)
    cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$scratch/example.c" "${flags[@]}" -o example
    [[ $(LD_LIBRARY_PATH=$prefix/lib ./example) == "1 2" ]]
    c++ -fsyntax-only -x c++ "$prefix/include/forestbench.h"

    # The library exports what the header declares, and nothing else.
    diff <(nm -D --defined-only "$prefix/lib/libforestbench.so" | awk '{ print $3 }' | sort) \
        <(grep '^FB_API' "$prefix/include/forestbench.h" | grep -o 'fb_[a-z_]*(' | tr -d '(' | sort)
}

check_program() {
    local prefix=$1 share=$1/share
    export PATH=$prefix/bin:$PATH XDG_CACHE_HOME=$PWD/cache
    quietly forestbench run "$share/forestbench/configs/quickstart.ini" --out quickstart \
        --set experiment.rounds=1
    grep -q ',ok,' quickstart/runs.csv
    compgen -G 'quickstart/plots/*.svg' >/dev/null
    compgen -G "$share/forestbench/plots/*" >/dev/null

    local config named
    for config in "$share"/forestbench/configs/*.ini; do
        quietly forestbench run "$config" --dry-run
        sed -n 's/^command *=.* \(\.\.\/[^ ]*\).*/\1/p' "$config" | while read -r named; do
            quietly ls "$share/forestbench/configs/$named"
        done
    done

    if forestbench info | grep -qx 'mpi: yes'; then
        printf '0,a\n1,a\n5,b\n' >line.csv
        [[ $(forestbench neighbors line.csv -k 1 --method knn-mpi --ranks 2 | xargs) == "1 0 1" ]]
    fi

    MANWIDTH=100 man --warnings -M "$share/man" forestbench >manual 2>warnings
    grep -q 'train DATA --method' manual
    diff /dev/null warnings
    [[ -s $share/bash-completion/completions/forestbench ]]
}

# install_and_check SOURCE: SOURCE is gone before the installed copy is used.
install_and_check() {
    local source=$1 prefix=$scratch/$1-prefix
    # As deep and as strict as the other builds of .ci/run, so that ccache can share their objects.
    quietly meson setup "$source/build/install" "$source" --prefix "$prefix" --libdir lib \
        -Dwerror=true -Dcuda=disabled -Dtests=disabled
    quietly meson install -C "$source/build/install"
    rm -rf "$source"
    mkdir "$source-use"
    (
        cd "$source-use"
        check_example "$prefix"
        check_program "$prefix"
    )
    echo "The copy installed from the $source works."
}

snapshot
git clone -q "file://$scratch/origin.git" clone
example_in clone/docs/library.md >example.c

quietly meson setup packing clone -Dcuda=disabled -Dtests=disabled
quietly meson dist -C packing --no-tests --formats gztar
mkdir tarball
tar -xf packing/meson-dist/forestbench-*.tar.gz -C tarball --strip-components 1
rm -rf packing origin.git

install_and_check clone
install_and_check tarball
