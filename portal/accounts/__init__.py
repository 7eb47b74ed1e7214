"""Signing up and in, profiles, API tokens, and the operator's list of people."""
