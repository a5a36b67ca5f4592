#!/usr/bin/env bash
# Cross-builds the program and the tests of its kernels for aarch64, and runs them under qemu-user.
# Usage: tests/index/arm.sh BUILD_FOLDER
# It needs Debian, and the cross compiler and qemu that scripts/packages.txt lists.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(realpath -m "${1:?name a build folder}")
sysroot=$work/sysroot
triplet=aarch64-linux-gnu

# Unpacks Debian's Arm libraries into the sysroot. apt keeps its state in a folder of ours, so the
# system gains no second architecture and root is not needed.
unpack_libraries() {
    local state=$work/apt package
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "APT::Sandbox::User=$(id -un)")
    rm -rf "$state"
    mkdir -p "$state/lists/partial" "$state/root"
    touch "$state/status"
    "${apt[@]}" update
    (cd "$state" && "${apt[@]}" download libcmocka-dev libcmocka0 nettle-dev \
        libnettle8 zlib1g-dev zlib1g libbz2-dev libbz2-1.0 liblzma-dev liblzma5 \
        libutf8proc-dev libutf8proc2)
    for package in "$state"/*.deb; do
        dpkg-deb --extract "$package" "$state/root"
    done
    # Some links are absolute, and would lead out of the sysroot.
    find "$state/root" -type l -lname '/*' -printf '%l %p\n' | while read -r target link; do
        ln -sfr "$state/root$target" "$link"
    done
    mv "$state/root" "$sysroot"
    rm -rf "$state"
}

libraries=$sysroot/usr/lib/$triplet
qemu=(qemu-aarch64 -L "/usr/$triplet" -E "LD_LIBRARY_PATH=$libraries:$sysroot/lib/$triplet")
# A Cortex-A53 has nothing beyond the base instruction set. A Neoverse N1 has the dot product too.
export QEMU_CPU=cortex-a53

configure() {
    cat >"$work/cross.ini" <<END
[binaries]
c = '$triplet-gcc'
ar = '$triplet-ar'
pkgconfig = 'pkg-config'

[properties]
needs_exe_wrapper = true
sys_root = '$sysroot'
pkg_config_libdir = '$libraries/pkgconfig'

[built-in options]
c_args = ['-isystem', '$sysroot/usr/include', '-isystem', '$sysroot/usr/include/$triplet']
c_link_args = ['-L$libraries', '-B$libraries']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    meson setup "$work/build" "$root" --cross-file "$work/cross.ini" -Dwerror=true \
        -Dauto_features=disabled -Dtests=enabled
}

[[ -d $sysroot ]] || unpack_libraries
[[ -f $work/build/build.ninja ]] || configure
cd "$work/build"
tests=(tests/opf/test-opf tests/haar/test-haar tests/rank/test-rank)
ninja forestbench tests/index/test-index "${tests[@]}"

QEMU_CPU=neoverse-n1 "${qemu[@]}" tests/index/test-index >index.log 2>&1 &
status=0
printf '%s\n' "${tests[@]}" | xargs -n 1 "${qemu[@]}" || status=1
wait $! || status=1
cat index.log
((status == 0))
grep -q 'dotprod.*: tested' index.log

# Models that were trained on x86-64 give the same labels and costs.
models=$root/tests/api/format-1
"${qemu[@]}" forestbench predict -q "$models/opf.model" "$models/queries.csv" --cost |
    diff - "$models/opf.expected"
"${qemu[@]}" forestbench predict -q "$models/knn.model" "$models/queries.csv" |
    diff - "$models/knn.expected"
