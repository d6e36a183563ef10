"""Files in, plain records out. Nothing here imports Django."""
