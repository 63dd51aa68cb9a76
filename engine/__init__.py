"""Runs rules. Needs no Django settings and no database."""
