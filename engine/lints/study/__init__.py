"""What the checks need to know about rules, worked out once."""
