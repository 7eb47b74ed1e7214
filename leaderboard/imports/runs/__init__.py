"""Importing the run folders of the ALE harness."""
