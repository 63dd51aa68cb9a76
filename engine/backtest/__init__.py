"""Two versions of a ruleset on the same cases: which decisions change, how, and through which rules."""
