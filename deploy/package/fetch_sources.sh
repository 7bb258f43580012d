#!/bin/bash
# fetch_sources.sh TARBALL FOLDER: downloads the Debian sources of the tarball's copyleft libraries.
set -euo pipefail

list=$(tar -xOf "$1" --wildcards '*/licences/SOURCES')
mapfile -t sources < <(awk '$3 == "copyleft" { print $2 }' <<<"$list" | sort -u)

# Lists of its own, since few machines have apt's sources switched on.
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt"/lists/partial "$2"
cat >"$apt/sources.list" <<'END'
deb-src http://deb.debian.org/debian bookworm main
deb-src http://deb.debian.org/debian bookworm-updates main
deb-src http://deb.debian.org/debian-security bookworm-security main
END
options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$apt/lists"
  -o "Dir::Cache=$apt" -o "APT::Sandbox::User=$(id -un)")
apt-get "${options[@]}" update
cd "$2"
apt-get "${options[@]}" source --download-only "${sources[@]}" || {
  echo "package: Debian keeps only current sources. Upgrade this machine's packages, and package again." >&2
  exit 1
}
du -sh "$PWD"
