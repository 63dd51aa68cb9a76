"""Each module holds one job: its facts, its rules for every engine, and the right answer."""
