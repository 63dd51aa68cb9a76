"""From BRL to the rule model."""
