"""People's own film histories, as other sites export them, and as we do."""

from recommender.formats.history.archives import LARGEST_FILE, files_left_out, unpack
from recommender.formats.history.entries import Entry, ImportFile
from recommender.formats.history.questions import Answers, Question
from recommender.formats.history.reader import read_history

__all__ = [
    "LARGEST_FILE",
    "Answers",
    "Entry",
    "ImportFile",
    "Question",
    "files_left_out",
    "read_history",
    "unpack",
]
