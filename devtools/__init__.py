"""Runs PostgreSQL, Redis and recsite as local processes, for `make stack` and the tests. Not in the wheel."""
