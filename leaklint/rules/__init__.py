"""Queries on the dataflow graph, each rule beside its documentation."""
