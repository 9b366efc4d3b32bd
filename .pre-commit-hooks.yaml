# Each hook takes the command's own arguments in `args`. They run whenever anything is committed, since a deleted file
# or a resource of any kind can break a project.
- id: polyglot-generate
  name: Polyglot bindings are up to date
  entry: polyglot generate --check
  args: [--out=generated]
  <<: &shared
    language: python
    language_version: python3.15
    pass_filenames: false
    always_run: true
- id: polyglot-build
  name: Polyglot packages build
  entry: polyglot build
  args: [--out=build/packages]
  <<: *shared
- id: polyglot-compat
  name: Polyglot data is compatible with the release
  entry: polyglot compat
  args: [released/main.pkg]
  <<: *shared
- id: polyglot-conform
  name: Polyglot readers agree
  entry: polyglot conform
  additional_dependencies: [".[conform]"]
  stages: [pre-push]
  <<: *shared
