"""Every change to a ruleset goes through these, whether it comes from a page, the admin or a program."""
