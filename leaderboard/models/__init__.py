from leaderboard.models.attempts import Attempt, Dispute, Grade, OwedGrade
from leaderboard.models.boards import Board, Standing
from leaderboard.models.entries import Entry, Participation, Submission, Trust
from leaderboard.models.releases import Listing, Release, TaskSet

__all__ = [
    "Attempt",
    "Board",
    "Dispute",
    "Entry",
    "Grade",
    "Listing",
    "OwedGrade",
    "Participation",
    "Release",
    "Standing",
    "Submission",
    "TaskSet",
    "Trust",
]
