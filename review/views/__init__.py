"""The pages that belong to no single gate."""
