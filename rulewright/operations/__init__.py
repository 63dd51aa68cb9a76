"""What an operator relies on: logs, metrics, request guards and backups."""
