"""The facts explorer: everything that rules can name, edited in forms."""
