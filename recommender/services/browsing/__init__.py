"""Looking through the catalogue and at ratings, without a recommendation."""
