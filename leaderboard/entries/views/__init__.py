"""The pages of an agent developer, and of the operator who answers for the grading."""
