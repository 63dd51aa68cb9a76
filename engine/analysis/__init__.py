"""Questions about a run: why, why not, what the state was, and how to tune the ruleset."""
