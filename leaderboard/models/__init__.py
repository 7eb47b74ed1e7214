from leaderboard.models.attempts import Attempt, Dispute, Grade, OwedGrade
from leaderboard.models.entries import Entry, Participation, Submission, Trust
from leaderboard.models.releases import Listing, Release, TaskSet

__all__ = [
    "Attempt",
    "Dispute",
    "Entry",
    "Grade",
    "Listing",
    "OwedGrade",
    "Participation",
    "Release",
    "Submission",
    "TaskSet",
    "Trust",
]
