"""Speed beside other engines. `python -m bench` runs it."""
