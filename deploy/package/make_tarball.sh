#!/bin/bash
# make_tarball.sh program|checks BUILD DIST: one tarball of `./dev package`, from what is built already.
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
kind=$1
build=$2
dist=$3
# The long dictionary stores once the GPU code that several programs hold. Add no filter, such as --x86: Buildah and
# Podman cannot unpack those.
compression=('--lzma2=preset=0,dict=64MiB')

# The parts of the C library that the GPU's driver or a name service may ask for. The node's own would not fit ours.
C_LIBRARY=(ld-linux-x86-64.so.2 libanl.so.1 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1
  libutil.so.1)
# oneTBB looks for this once it runs.
LOADED_LATER=(libtbbmalloc.so.2)
SYSTEM_LIBRARIES=/lib/x86_64-linux-gnu
MAX_BYTES=50000000

fail() {
  echo "package: $*" >&2
  exit 1
}

# add_programs PROGRAM...: each in libexec/, with the launcher in its place in bin/.
add_programs() {
  local program
  mkdir -p "$folder"/{bin,libexec}
  install --strip "$@" "$folder/libexec"
  for program; do
    install --strip "$build/deploy/package/launcher" "$folder/bin/${program##*/}"
  done
}

add_libraries() {
  local libraries
  mapfile -t libraries < <(env -u LD_LIBRARY_PATH ldd "$folder"/libexec/* | awk '$2 == "=>" { print $3 }' | sort -u)
  mkdir -p "$folder/lib/libc"
  install -m 644 "${libraries[@]}" "${LOADED_LATER[@]/#/$SYSTEM_LIBRARIES/}" "$folder/lib"
  install "${C_LIBRARY[@]/#/$SYSTEM_LIBRARIES/}" "$folder/lib/libc"
  rm -f "${C_LIBRARY[@]/#/$folder/lib/}" "$folder/lib/libjbig.so.0"
  patchelf --replace-needed libjbig.so.0 libno_jbig.so "$folder"/lib/libtiff.so.*
}

# Each library's licence and notices, the texts to which those refer, and the Debian source that it was built from.
add_licences() {
  local licences=$folder/share/doc/swellgrid/licences names owners packages package notice
  mapfile -t names < <(find "$folder/lib" -name '*.so*' -printf '*/x86_64-linux-gnu*/%f\n')
  owners=$(dpkg-query --search "${names[@]}" | cut -d: -f1 | sort -u)
  mapfile -t packages < <(sort -u - "$here/../../cmake/library_packages.txt" <<<"$owners")
  "$here/list_licences.sh" "${packages[@]}" >"$licences/SOURCES"
  for package in "${packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$licences/$package"
    for notice in "/usr/share/doc/$package"/NOTICE*; do
      [[ ! -f $notice ]] || cp "$notice" "$licences/$package.${notice##*/}"
    done
  done
  cp -r /usr/share/common-licenses "$here/launcher.cc" "$licences"
}

lay_out_program() {
  add_programs "$build/swellgrid"
}

lay_out_checks() {
  local programs=("$build"/{swellgrid,tests/kernels_test,tests/worker_test,tests/kernels_bench})
  [[ $built_in != *cuda* ]] || programs+=("$build/tests/resident_bench")
  add_programs "${programs[@]}"
  install "$here/../../tests/bench/gpu_peers.py" "$folder"
  install "$here/check.sh" "$folder/check"
}

built_in=$("$build/swellgrid" --version)
read -r _ version _ <<<"$built_in"
name=swellgrid-$version-linux-x86_64
[[ $kind == program ]] || name=${name/-/-$kind-}
[[ $built_in == *cuda* ]] || name+=-cpu

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
folder=$staging/$name
cmake --install "$build" --prefix "$folder" >/dev/null
"lay_out_$kind"
add_libraries
add_licences
# Ours, and so not among those that Debian has a licence for.
install --strip -m 644 "$build/deploy/package/libno_jbig.so" "$folder/lib"

mkdir -p "$dist"
tarball=$dist/$name.tar.xz
tar -C "$staging" --owner=0 --group=0 --sort=name -c "$name" | xz "${compression[@]}" >"$tarball"
(($(stat -c %s "$tarball") < MAX_BYTES)) || fail "$tarball is over 50 MB"
du -h "$tarball"
