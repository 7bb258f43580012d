#!/bin/bash
# list_licences.sh PACKAGE...: prints `PACKAGE SOURCE=VERSION TERMS` for each installed Debian package, where TERMS is
# `copyleft` if its source must go with it, and otherwise `permissive`. It fails for a library that is GPL only, which
# may not be passed on beside NVIDIA's runtime, and for one whose licence nobody has looked at.
set -euo pipefail

table=$(dirname "$(readlink -f "$0")")/licences.txt

fail() {
  echo "package: $*" >&2
  exit 1
}

# shellcheck disable=SC2016 # These are dpkg-query's fields.
dpkg-query --show --showformat='${Package} ${source:Package} ${source:Version}\n' "$@" |
  while read -r package source version; do
    licence=$(awk -v source="$source" '$1 == source { print $2 }' "$table")
    if [[ -z $licence ]] && grep -qE 'GPL|General Public|Mozilla Public|MPL-' "/usr/share/doc/$package/copyright"; then
      fail "$package may be copyleft; read its copyright file, and add $source to $table"
    fi
    case $licence in
      LGPL* | MPL* | GPL*exception*) terms=copyleft ;;
      GPL* | AGPL*) fail "$package is under the $licence alone, and may not be bundled" ;;
      *) terms=permissive ;;
    esac
    echo "$package $source=$version $terms"
  done
