class TooLarge(ValueError):
    """Data past a method's stated limit."""
