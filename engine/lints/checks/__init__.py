"""One module for each finding. Each has `find(survey)`."""
