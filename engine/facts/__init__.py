"""JSON, XML and Python objects: reading in and writing back."""
