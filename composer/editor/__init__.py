"""The page of one rule: the guided builder and the text view."""
