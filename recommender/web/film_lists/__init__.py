"""The pages of members' own lists of films."""
