"""Turns findings into edits.

Planning reads the syntax trees that the analysis already has, and is cheap enough to mark every
fixable finding. `mending` carries the plans out, and lints each result before it is kept.
"""
