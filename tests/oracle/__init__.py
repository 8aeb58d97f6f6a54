"""Finds out whether a program leaks by running it, and holds leaklint to the answer.

`generator` writes programs, `judge` runs them on changed rows, and `comparison` sets the result
beside leaklint's. The judge sees a program's text alone. Give it only what the tests wrote.
"""
