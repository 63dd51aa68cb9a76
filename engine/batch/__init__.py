"""Facts from spreadsheets and JSON Lines: all of them in one run, or a run for each row."""
