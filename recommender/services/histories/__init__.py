"""What members have said about films: their ratings, their marks, and films that they added."""
