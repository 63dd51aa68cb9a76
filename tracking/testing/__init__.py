"""A ruleset's saved tests. They run on every draft, and a failing one stops it from being published."""
