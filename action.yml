name: Polyglot
description: Check that bindings are current, build packages, and prove that they are compatible and conform.

inputs:
  project:
    description: The project's folder.
    default: .
  generated:
    description: The folder of committed bindings, which must be up to date. Empty if none are committed.
    default: ""
  languages:
    description: The languages in that folder, separated by commas.
    default: python,cpp,csharp
  out:
    description: Where to build the packages.
    default: build/packages
  released:
    description: Packages that have shipped, one path a line. Each must be compatible with the project.
    default: ""
  groups:
    description: The groups to include, separated by commas.
    default: ""
  conform:
    description: Whether to prove that all three languages read the packages alike.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false
    - name: Install Polyglot
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m pip install --quiet "${GITHUB_ACTION_PATH}[conform,locale]"
    - name: Generate, build and compare
      shell: bash
      # Inputs go through the environment, so that none can become part of the script.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROJECT: ${{ inputs.project }}
        GENERATED: ${{ inputs.generated }}
        LANGUAGES: ${{ inputs.languages }}
        OUT: ${{ inputs.out }}
        RELEASED: ${{ inputs.released }}
        GROUP_NAMES: ${{ inputs.groups }}
        CONFORM: ${{ inputs.conform }}
      run: |
        polyglot() { "$PYTHON" -P -m polyglot "$@" "$PROJECT" --format github; }
        if [ -n "$GENERATED" ]; then
          polyglot generate --check --out="$GENERATED" --lang="$LANGUAGES" --group="$GROUP_NAMES"
        fi
        polyglot build --out="$OUT" --group="$GROUP_NAMES"
        while IFS= read -r package; do
          if [ -n "$package" ]; then polyglot compat "$package"; fi
        done <<< "$RELEASED"
        if [ "$CONFORM" = true ]; then
          polyglot conform --group="$GROUP_NAMES"
        fi
