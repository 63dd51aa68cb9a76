"""The REST API: what all its views share, and the views of what people write."""
