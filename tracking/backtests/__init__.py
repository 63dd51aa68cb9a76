"""Backtests: the draft beside the live version, on recorded runs or an uploaded file."""
