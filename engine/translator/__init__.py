"""Checked program -> discrimination network -> generated Python."""
