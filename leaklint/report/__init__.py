"""Findings to text, JSON, SARIF, annotations and pictures."""
