"""Collaborative filtering on numpy and scipy alone. Nothing here imports Django."""
