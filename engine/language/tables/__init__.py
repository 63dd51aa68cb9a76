"""Decision tables and reference data: their grid of cells, and what the cells mean."""
