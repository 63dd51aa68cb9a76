"""What numbers, texts and dates mean in a run, and the built-in functions on them."""
