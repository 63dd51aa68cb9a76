"""Uploaded files whose rows are run in the background."""
