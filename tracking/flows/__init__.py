"""Executions of stored flows: durable, and open to inspection."""
