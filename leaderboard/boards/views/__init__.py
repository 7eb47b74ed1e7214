"""The public pages, and the operator's import."""
