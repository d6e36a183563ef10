"""The stars that a person would give a film."""
