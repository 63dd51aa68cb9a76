"""The REST API of what happened: runs, their traces and their explanations."""
