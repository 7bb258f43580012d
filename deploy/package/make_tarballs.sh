#!/bin/bash
# make_tarballs.sh BUILD DIST PACKAGE...: the two tarballs of `./dev package`, from programs that are already built.
# The Debian PACKAGEs are those compiled into the program, whose licences go along.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
build=$1
dist=$2
compiled_in=("${@:3}")

# The C library stays the node's own, as the GPU's driver is built against that one.
NODES_OWN='/(ld-linux[^/]*|lib(c|m|mvec|dl|rt|pthread|resolv)\.so\.[0-9]+)$'
MAX_BYTES=50000000

fail() {
  echo "package: $*" >&2
  exit 1
}

libraries_of() {
  ldd "$@" | awk '$2 == "=>" { print $3 }' | sort -u | grep -Ev "$NODES_OWN"
}

# lay_out FOLDER PROGRAM...
lay_out() {
  local folder=$1 libraries library package
  shift
  mkdir -p "$folder"/{bin,lib,licences}
  mapfile -t libraries < <(libraries_of "$@")
  install --strip "$@" "$folder/bin"
  install -m 644 "${libraries[@]}" "$folder/lib"
  # RPATH, unlike RUNPATH, holds for the libraries' own libraries, and comes before a cluster's LD_LIBRARY_PATH.
  # shellcheck disable=SC2016 # The loader expands it.
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$folder"/bin/*
  while read -r library; do
    [[ $library == "$folder"/* ]] || fail "$library would be taken from the node"
  done < <(libraries_of "$folder"/bin/*)

  for package in "${compiled_in[@]}" $(dpkg-query --search "${libraries[@]/#*\//*/}" | cut -d: -f1 | sort -u); do
    cp "/usr/share/doc/$package/copyright" "$folder/licences/$package"
  done
}

pack() {
  local tarball=$dist/$1.tar.xz
  # The long dictionary stores once the GPU code that several programs hold.
  tar -C "$staging" --owner=0 --group=0 --sort=name -c "$1" | xz --lzma2=preset=1,dict=64MiB >"$tarball"
  (($(stat -c %s "$tarball") < MAX_BYTES)) || fail "$tarball is over 50 MB"
  du -h "$tarball"
}

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p "$dist"

built_in=$("$build/swellgrid" --version)
read -r _ version _ <<<"$built_in"
suffix=$version-linux-$(uname -m)
[[ $built_in == *cuda* ]] || suffix+=-cpu

lay_out "$staging/swellgrid-$suffix" "$build/swellgrid"
find "$here/../.." -maxdepth 1 \( -name '*.md' -o -name docs \) -exec cp -r -t "$staging/swellgrid-$suffix" {} +
pack "swellgrid-$suffix"

checks=("$build"/{swellgrid,tests/kernels_test,tests/worker_test,tests/kernels_bench})
[[ $built_in != *cuda* ]] || checks+=("$build/tests/resident_bench")
lay_out "$staging/swellgrid-checks-$suffix" "${checks[@]}"
install "$here/../../tests/bench/gpu_peers.py" "$staging/swellgrid-checks-$suffix"
install "$here/check.sh" "$staging/swellgrid-checks-$suffix/check"
pack "swellgrid-checks-$suffix"
