"""The pages of runs, trajectories and their analysis."""
