"""CSV and XLSX files, read and written a row at a time."""
