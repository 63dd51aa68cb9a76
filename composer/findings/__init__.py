"""The checker's findings on a draft, and their one-click fixes."""
