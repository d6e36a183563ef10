"""People's own film histories, as other sites export them, and as we do."""

from recommender.formats.history.entries import Answers, Entry, History, Question
from recommender.formats.history.reading import read_history
from recommender.formats.history.unpacking import LARGEST_FILE, unpack

__all__ = ["LARGEST_FILE", "Answers", "Entry", "History", "Question", "read_history", "unpack"]
