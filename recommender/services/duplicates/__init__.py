"""Two rows that are, or may be, one film."""
