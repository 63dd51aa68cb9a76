"""The grid in which decision tables and reference data are edited."""
