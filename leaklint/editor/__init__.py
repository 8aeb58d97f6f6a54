"""Findings while code is written: the language server and the IPython extension."""
