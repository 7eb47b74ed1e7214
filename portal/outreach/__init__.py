"""Gate 1: finding experts, where coverage is thin."""
