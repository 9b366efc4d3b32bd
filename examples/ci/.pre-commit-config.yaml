repos:
  - repo: ./tools/polyglot
    rev: HEAD  # `pre-commit autoupdate` pins this.
    hooks:
      - id: polyglot-generate
        args: [game, --out=generated]
      - id: polyglot-build
        args: [game, --out=build/packages]
      - id: polyglot-compat
        args: [released/main.pkg, game]
      - id: polyglot-conform
        args: [game]
