"""English, as far as Ask reads it: in requests, and in what is written about films."""
