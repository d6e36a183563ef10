"""The project: settings, URLs and entry points. The product itself is in `recommender`."""
