"""What happened: recorded runs, and the pages that explain them."""
