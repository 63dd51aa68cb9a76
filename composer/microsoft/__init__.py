"""Importing and exporting Microsoft's BRL in the composer."""
