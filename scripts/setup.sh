# shellcheck shell=bash
# What scripts/run, scripts/test and .ci/run share: installing packages, and building.
#
#   FORESTBENCH_BUILD        the build folder (default: build/ in the source tree)
#   FORESTBENCH_NO_INSTALL   if set, missing packages are named but not installed

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${FORESTBENCH_BUILD:-$root/build}
installed_something=false

say() {
    printf '%s\n' "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null
}

is_debian() {
    has_command dpkg-query && has_command apt-get
}

is_installed() {
    is_debian && [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) == ?i* ]]
}

# Prints the packages of one group of packages.txt that are not known to be here.
missing_packages() {
    local group package stand_in
    while read -r group package stand_in; do
        [[ $group == "$1" ]] || continue
        [[ -n $stand_in ]] && has_command "$stand_in" && continue
        is_installed "$package" || echo "$package"
    done <"$root/scripts/packages.txt"
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "$@" >&2
}

apt_install() {
    apt_get install -y --no-install-recommends --no-remove "$@" && installed_something=true
}

may_install() {
    [[ -z ${FORESTBENCH_NO_INSTALL:-} ]] && { ((EUID == 0)) || sudo true; } 2>/dev/null
}

# Installs the missing packages of the given groups. It never ends the script: what is missing may
# be optional, or be here in another form, and Meson names whatever it cannot do without.
install_packages() {
    local group package missing
    mapfile -t missing < <(for group in "$@"; do missing_packages "$group"; done)
    ((${#missing[@]} > 0)) || return 0

    if ! is_debian; then
        say "This is not Debian or Ubuntu, so nothing is installed for you. If something is"
        say "missing, install your system's equivalents of: ${missing[*]}"
    elif ! may_install; then
        say "Going on without these packages. To install them, run as root:"
        say "  apt-get install ${missing[*]}"
    else
        say "Installing: ${missing[*]}"
        apt_get update || say "apt-get update failed; trying the package lists as they are."
        apt_install "${missing[@]}" && return 0
        for package in "${missing[@]}"; do
            apt_install "$package" || say "Could not install $package; going on without it."
        done
    fi
}

# Sets up the build folder, keeping any options that it already has, and builds Ninja targets.
build_targets() {
    if ! has_command meson || ! has_command ninja; then
        say "Meson and Ninja are needed to build forestbench."
        return 2
    fi
    if [[ ! -f $build/build.ninja ]]; then
        meson setup "$build" "$root" >&2
    elif $installed_something; then
        meson setup --reconfigure "$build" "$root" >&2
    fi
    ninja -C "$build" "$@" >&2
}
