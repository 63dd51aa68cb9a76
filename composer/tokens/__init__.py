"""API tokens: who holds one, and what it allows."""
