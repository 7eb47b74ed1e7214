"""The blind solve: a second practitioner does the task from what an agent gets, to test its answer key."""
