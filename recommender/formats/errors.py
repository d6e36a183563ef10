class FormatError(Exception):
    """A file cannot be read. The message names the file, the line if there is one, and the cause."""
