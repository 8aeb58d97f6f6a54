- id: leaklint
  name: leaklint
  description: Find data leakage in ML scripts and notebooks.
  entry: leaklint check --quiet
  language: python
  # Scripts, notebooks and settings files. leaklint passes over those that only share a suffix with
  # a notebook, and tells by its content whether a file with no suffix is a script.
  files: |
    (?xi)
      \.(py|pyw|ipynb|qmd|rmd|md|markdown|myst|sql|scala|r)$
    | \.(ya?ml|json|toml|ini|cfg|conf|smk|snakefile|mk|sh)$
    | (^|/)(Snakefile|Makefile|MLproject|[^./]+)$
  types: [text]
  # One process sees all the changed files, so a leak that crosses files is reported once. Past
  # 128 KiB of file names (30,720 characters on Windows) pre-commit still runs batches in turn,
  # and several may report one leak.
  require_serial: true
  # Warnings do not fail the hook, and would otherwise never be shown.
  verbose: true
  minimum_pre_commit_version: "2.9.2"
