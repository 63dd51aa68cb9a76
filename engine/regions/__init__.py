"""Conditions as regions of possible inputs, from which gaps, overlaps and contradictions are read."""
