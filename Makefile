# The folder that Go's os.UserCacheDir names, where the tests look for their servers.
ifeq ($(shell uname -s),Darwin)
TOOLS := $(HOME)/Library/Caches/minds-dev
else
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/minds-dev
endif

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# How many packages are tested at once. Several of them start servers.
JOBS ?= 2

.PHONY: build run setup lint test bench release
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -tags goolm -ldflags '-X main.version=$(VERSION)' -o bin/minds ./cmd/minds

run: build
	@bin/minds --home home try

setup:
	@test/setup.sh "$(TOOLS)"

lint:
	@test/setup.sh "$(TOOLS)" system python linter
	CGO_ENABLED=0 "$(TOOLS)/bin/golangci-lint" run --allow-serial-runners ./...
	CGO_ENABLED=0 go vet -tags goolm,servers ./...
	"$(TOOLS)/py/bin/ruff" check --no-cache .
	"$(TOOLS)/py/bin/mypy" --cache-dir "$(TOOLS)/mypy"

test: setup lint
	CGO_ENABLED=1 go test -race -tags goolm,servers -p $(JOBS) -timeout 40m ./...

# ONLY picks entrants and stages, as in ONLY=mem0, ONLY=/10k or ONLY='(minds|agethos)/idle'.
bench:
	@bench/sidebyside/install.sh "$(TOOLS)/sidebyside"
	CGO_ENABLED=0 go test -tags goolm ./bench/sidebyside -timeout 0 -benchtime 1x -bench 'SideBySide/$(ONLY)'

release:
	deploy/release.sh '$(VERSION)'
