# shellcheck shell=bash
# Sourced by the other scripts: finds the project, installs Debian packages, builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The GCC that made this system's C++ libraries: 12 on Debian 12, and 14 on Debian 13.
gcc_version=$(dpkg-query -W -f '${Version}\n' libstdc++6 2>/dev/null | sed -n '1s/[^0-9].*//p') || gcc_version=N

# Swift itself needs the first two rows to run, and to link anything.
# libglfw3 is left to libglfw3-dev, which also accepts libglfw3-wayland. On Debian 12, installing one removes the other.
# JACK 2 is named, or else apt may choose JACK 1 for RtMidi, and the two cannot be installed together.
build_packages=(
    libncurses6 libsqlite3-0 libxml2 libcurl4 libedit2 libuuid1 git
    binutils libc6-dev "libstdc++-$gcc_version-dev" "libgcc-$gcc_version-dev"
    libgl-dev libegl-dev libglew-dev libglfw3-dev libegl-mesa0 libglx-mesa0 libgl1-mesa-dri
    glslang-dev spirv-tools spirv-headers libspirv-cross-c-shared-dev
    libdeflate-dev libspng-dev libturbojpeg0-dev libwebp-dev libjpeg-dev zlib1g-dev ffmpeg
    libopenexr-dev liblcms2-dev libexif-dev libicu-dev libkissfft-dev nettle-dev libastcenc-dev libzstd-dev libcsv-dev
    liblo-dev libpulse-dev librtmidi-dev libjack-jackd2-dev
    libassimp-dev libdraco-dev libmeshoptimizer-dev
    libchipmunk-dev libmpfr-dev libimgui-dev libstb-dev fonts-inter fonts-dejavu-core
)

# installed: the names of the installed packages and of those that they provide, as libcurl4t64 provides libcurl4.
installed() {
    dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' |
        sed -n 's/ ([^)]*)//g; s/, /\n/g; s/^installed //p'
}

# need PACKAGE…: installs those that are missing, and says which.
need() {
    local package present missing=() elevate=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Make sure that you have the equivalents of: $*" >&2
        return
    fi
    present=$(installed)
    for package in "$@"; do
        grep -qxF -- "$package" <<<"$present" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            exit 2
        fi
        elevate=(sudo)
    fi
    "${elevate[@]}" apt-get update -qq >&2
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_release PRODUCT: leaves it in .build/release. Standard output stays clean for the product's own.
build_release() {
    need "${build_packages[@]}"
    if [ ! -e "$root/.build/release/twinshade" ]; then
        echo "The first build takes 3 to 6 minutes on 2 cores, and less on more. Later ones take seconds." >&2
    fi
    swift build --package-path "$root" -c release -debug-info-format none --product "$1" >&2
}

if ! command -v swift >/dev/null; then
    echo "Twinshade needs Swift 6.2 or later on the PATH: https://www.swift.org/install" >&2
    exit 2
fi
