"""The last three gates: auto-review, dry-run and committee."""
