"""Shared vocabularies in the composer: who uses one, and moving a draft to another version."""
