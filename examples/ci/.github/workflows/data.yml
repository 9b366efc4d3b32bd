# For a repository that has Polyglot as a submodule in tools/polyglot, and its project in game.
name: Game data
on: [push, pull_request]

permissions:
  contents: read

jobs:
  data:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: ./tools/polyglot
        with:
          project: game
          generated: generated
          released: released/main.pkg
