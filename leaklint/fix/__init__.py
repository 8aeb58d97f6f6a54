"""Turns findings into edits.

Planning reads the syntax trees that the analysis already has, so a plain check can mark the
findings that have a fix. An edit replaces a span of text and leaves all else as it was.
"""
