"""Text -> rule model -> checked program, and the model back to text."""
