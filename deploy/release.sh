#!/usr/bin/env bash
# Builds an archive for each platform in dist/. Usage: deploy/release.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1
shift
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}
rm -rf dist
for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=minds-$version-$os-$arch
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -tags goolm -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/minds
  cp -R LICENSE README.md docs "dist/$name"
  if [[ $os == windows ]]; then
    (cd dist && python3 -m zipfile -c "$name.zip" "$name")
  else
    tar -czf "dist/$name.tar.gz" -C dist "$name"
  fi
  rm -r "dist/$name"
done
cd dist
if command -v sha256sum >/dev/null; then sha256sum minds-*; else shasum -a 256 minds-*; fi | tee SHA256SUMS
