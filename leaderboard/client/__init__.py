"""`lastexam submit`: hand outputs to a portal over its API. It needs neither Django nor a database."""

from leaderboard.client.command import main

__all__ = ["main"]
