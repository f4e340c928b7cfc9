#!/usr/bin/env bash
# Installs the peers, at the versions that peers/ pins, into the folder given, outside the checkout.
# Usage: bench/sidebyside/install.sh FOLDER
set -euo pipefail

cache=$1
peers=$(cd "$(dirname "$0")/peers" && pwd)
export DO_NOT_TRACK=1 SCARF_ANALYTICS=false npm_config_update_notifier=false

for program in python3 npm; do
  command -v $program >/dev/null || { echo "bench: install $program, then run this again" >&2 && exit 1; }
done

install_npm() { npm install --no-audit --no-fund --loglevel error; }

install_python() {
  python3 -m venv .
  bin/pip install --quiet --disable-pip-version-check -r requirements.txt
}

# peer NAME MANIFEST INSTALLER copies a peer's files, and installs it unless that manifest has been installed.
peer() {
  mkdir -p "$cache/$1"
  cd "$cache/$1"
  cp "$peers/$1"/*.* .
  if cmp -s "$2" installed; then return; fi
  echo "bench: installing $1 into $cache" >&2
  "$3"
  cp "$2" installed
}

peer agethos requirements.txt install_python
peer mem0 package.json install_npm
peer elizaos package.json install_npm
peer openclaw package.json install_npm
