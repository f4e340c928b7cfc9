#!/usr/bin/env bash
# Installs the linters and test servers into the folder given, outside the checkout.
# Usage: test/setup.sh FOLDER [STEP...], where the steps are system, conda, python, linter and weaviate.
set -euo pipefail

tools=$1
shift
here=$(cd "$(dirname "$0")" && pwd)
conda_packages=(redis-server=8.8.0)
# Built from source, as it reads only code for the Go that built it, or older.
linter=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

fail() {
  echo "setup: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# once NAME RECIPE PRODUCT runs install_NAME, unless it has already made PRODUCT from that recipe.
once() {
  local stamp=$tools/stamps/$1 recipe
  recipe=$(cksum <<<"$2")
  if [[ -x $tools/$3 && -f $stamp && $(<"$stamp") == "$recipe" ]]; then return; fi
  echo "setup: installing $1 into $tools" >&2
  rm -f "$stamp"
  "install_$1"
  echo "$recipe" >"$stamp"
}

step_system() {
  local missing=() as_root=()
  has gcc || missing+=(gcc libc6-dev) # for the race detector
  has chromium || has chromium-browser || has google-chrome || [[ -d "/Applications/Google Chrome.app" ]] || missing+=(chromium)
  has tmux || missing+=(tmux)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  ((${#missing[@]})) || return 0

  has apt-get || fail "install these, then run this again: ${missing[*]}"
  if ((EUID != 0)); then
    has sudo || fail "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "setup: installing ${missing[*]} with apt" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_conda() {
  local conda action=create
  conda=$(type -P micromamba || type -P mamba || type -P conda) ||
    fail "install micromamba, mamba or conda, which fetches ${conda_packages[*]}, then run this again"
  if [[ -d $tools/conda/conda-meta ]]; then action=install; else rm -rf "$tools/conda"; fi
  MAMBA_ROOT_PREFIX=$tools/mamba "$conda" "$action" --yes --quiet --prefix "$tools/conda" \
    --override-channels --channel conda-forge "${conda_packages[@]}"
  rm -rf "$tools/mamba"
}

install_python() {
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 15))' || fail "python3 must be 3.15 or later"
  python3 -m venv --clear "$tools/py"
  "$tools/py/bin/pip" install --quiet --disable-pip-version-check -r "$here/requirements.txt"
}

install_linter() { GOBIN=$tools/bin CGO_ENABLED=0 go install "$linter"; }

install_weaviate() {
  echo "setup: building Weaviate takes about five minutes, once" >&2
  CGO_ENABLED=0 go build -C "$here/servers/weaviate" -buildvcs=false -o "$tools/bin/weaviate-server" \
    github.com/weaviate/weaviate/cmd/weaviate-server
}

step_conda() { once conda "${conda_packages[*]}" conda/bin/redis-server; }
step_python() { once python "$(python3 -V) $(<"$here/requirements.txt")" py/bin/python; }
step_linter() { once linter "$(go env GOVERSION) $linter" bin/golangci-lint; }
step_weaviate() { once weaviate "$(<"$here/servers/weaviate/go.mod")" bin/weaviate-server; }

mkdir -p "$tools/bin" "$tools/stamps"
(($#)) || set -- system conda python linter weaviate
for step; do "step_$step"; done
