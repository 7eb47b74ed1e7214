"""Gate 4: an engineer builds the task and proves its grader."""
