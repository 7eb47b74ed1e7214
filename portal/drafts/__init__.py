"""Gate 2: the working copy in which an expert writes a task."""
