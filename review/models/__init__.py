from review.models.auto_review import AutoReview, Rating
from review.models.comments import Comment
from review.models.committee import Answer, Decision, Recusal, Skip, Tier, Verdict, Vote
from review.models.dry_run import Claim, Delivery, DryRun, Waiver

__all__ = [
    "Answer",
    "AutoReview",
    "Claim",
    "Comment",
    "Decision",
    "Delivery",
    "DryRun",
    "Rating",
    "Recusal",
    "Skip",
    "Tier",
    "Verdict",
    "Vote",
    "Waiver",
]
