"""Behaviour tests, written as Markdown. `prelude.md` describes the format."""
