"""The yardstick of bench.service: a DRF view that inserts one row, on the product's server and database."""
