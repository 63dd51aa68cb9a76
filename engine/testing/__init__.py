"""Saved tests: facts with what is expected of them, their file, and their verdicts."""
