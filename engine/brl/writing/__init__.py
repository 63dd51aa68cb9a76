"""From the rule model to BRL."""
