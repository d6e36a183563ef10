"""Members' own lists of films."""
