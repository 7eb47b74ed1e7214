"""The public leaderboard: what is stored of it, its statistics, its pages and its API."""
