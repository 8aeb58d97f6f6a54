- id: leaklint
  name: leaklint
  description: Find data leakage in ML scripts and notebooks.
  entry: leaklint check --quiet
  language: python
  types_or: [python, jupyter]
  # One process sees every changed file, so a leak that crosses files is reported once.
  require_serial: true
  # Warnings do not fail the hook, and would otherwise never be shown.
  verbose: true
  minimum_pre_commit_version: "2.9.2"
