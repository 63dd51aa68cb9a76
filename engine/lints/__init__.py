"""Finds what is legal in a ruleset but very likely not what its author meant."""
