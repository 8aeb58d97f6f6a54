"""Turns findings into edits, and proves each on the graph of its result.

`planning.py` chooses among `narrowing.py`, `refits.py`, `moving.py`, `pipelines.py` and
`fold_loops.py`. Each reads an observed run of the program, and fills in a `Plan` or raises `NoFix`.
A plain check plans nothing: `marking.py` only asks `preconditions.py` whether a fix is likely.
"""
