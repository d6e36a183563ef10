"""Films: the claims about them, the rules that add those up, and finding the one that a record means."""
