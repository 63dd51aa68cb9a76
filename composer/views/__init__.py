"""The composer's pages, but for the rule editor and the facts explorer."""
