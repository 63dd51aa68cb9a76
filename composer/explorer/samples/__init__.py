"""Fact types proposed from a sample: JSON, XML or an XSD becomes shapes, and shapes a proposal."""
