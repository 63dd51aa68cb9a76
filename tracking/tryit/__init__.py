"""Try it: runs the draft on facts from a generated form, a paste box or files."""
