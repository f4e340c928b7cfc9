version: "2"

run:
  build-tags: [goolm, servers]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layout: a package imports only those listed before it, or its own family.
    # Only cmd/minds picks a store or a bridge, so a later row sees those three
    # families' root packages ($ means exactly that package) and nothing below them.
    # The exceptions are vocabulary: local rooms' names, and the lines of a history file.
    depguard:
      rules:
        config:
          list-mode: lax
          files: ["${base-path}/config/**", "!$test"]
          allow: [minds/config]
          deny: &others [{pkg: minds/, desc: it is not above this package in the layout}]
        audience:
          list-mode: lax
          files: ["${base-path}/audience/**", "!$test"]
          allow: [minds/config, minds/audience]
          deny: *others
        desk:
          list-mode: lax
          files: ["${base-path}/desk/**", "!$test"]
          allow: [minds/config, minds/audience, minds/desk]
          deny: *others
        model:
          list-mode: lax
          files: ["${base-path}/model/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model]
          deny: *others
        bridges:
          list-mode: lax
          files: ["${base-path}/bridges/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges]
          deny: *others
        persona:
          list-mode: lax
          files: ["${base-path}/persona/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/persona]
          deny: *others
        memory:
          list-mode: lax
          files: ["${base-path}/memory/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/persona, minds/memory]
          deny: *others
        minds:
          list-mode: lax
          files: ["${base-path}/minds/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/bridges/local, minds/persona, minds/memory$, minds/memory/history, minds/minds]
          deny: *others
        maintenance:
          list-mode: lax
          files: ["${base-path}/maintenance/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/persona, minds/memory$, minds/minds, minds/maintenance]
          deny: *others
        backup:
          list-mode: lax
          files: ["${base-path}/backup/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/persona, minds/memory$, minds/minds, minds/maintenance, minds/backup]
          deny: *others
        console:
          list-mode: lax
          files: ["${base-path}/console/**", "!$test"]
          allow: [minds/config, minds/audience, minds/internal, minds/desk$, minds/model, minds/bridges$, minds/persona, minds/memory$, minds/minds, minds/maintenance, minds/backup, minds/console, minds/bridges/local]
          deny: *others
  exclusions:
    rules:
      - path: _test\.go$
        linters: [gocognit]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
