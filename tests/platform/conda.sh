#!/usr/bin/env bash
# Builds and runs the working tree as a user of a cluster would: without root, and with only the
# current tools and libraries of scripts/environment.yml. Exits with 77 if no conda client is here.
set -euo pipefail

# Runs inside the environment, in a copy of the source.
build_and_run() {
    local tests=(core process launch released-program)
    meson setup build -Dcuda=disabled -Doptimization=1 -Dopencl=disabled \
        -D{mpi,tests,archive,hdf5,matio,xml,png,jpeg}=enabled
    scripts/run configs/smoke.ini --out smoke --require knn-mpi
    compgen -G 'smoke/plots/*.svg' >/dev/null
    meson test -C build --print-errorlogs "${tests[@]}"

    build/forestbench info | grep -cx -e 'mpi: yes' -e 'hdf5: yes' | grep -qx 2
    build/forestbench data info tests/fuzz/seeds/data/cube.mat >/dev/null
    printf '0,a\n1,a\n5,b\n' >line.csv
    local nearest=(build/forestbench neighbors line.csv -k 1 --method knn-fast --force-mpi)
    [[ $("${nearest[@]}" --ranks 3 | xargs) == "1 0 1" ]]
    [[ $("${nearest[@]}" --mpirun-args '--map-by slot:PE=1' | xargs) == "1 0 1" ]]
    gcc --version | sed 1q
    mpirun --version | sed 1q
    gnuplot --version
}

if [[ ${1:-} == --inside ]]; then
    build_and_run
    exit
fi

if ! client=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "This needs micromamba, mamba or conda on the PATH; see docs/getting-started.md." >&2
    exit 77
fi

root=$(cd "$(dirname "$0")/../.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/source"
tar -C "$root" --exclude={./.git,./build,'./build-*',./results} -cf - . | tar -C "$home/source" -xf -
cd "$home/source"

create=(env create)
[[ $client != */micromamba ]] || create=(create)
"$client" "${create[@]}" --yes --quiet --prefix "$home/env" --file scripts/environment.yml

as_user=()
if ((EUID == 0)); then
    chown nobody "$home"
    chown -R nobody "$home/source"
    as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
"$client" run --prefix "$home/env" "${as_user[@]}" \
    env CCACHE_DISABLE=1 HOME="$home" XDG_CACHE_HOME="$home/cache" tests/platform/conda.sh --inside
