"""Variants, intervals and sequences as tables. This module has only the names of the tables and of their columns.

The files are read as text and not through htslib, which refuses many that real programs write, rounds decimals to six
digits, and looks for an index beside the file.
"""

VARIANTS, GENOTYPES, INTERVALS, SEQUENCES = "variants", "genotypes", "intervals", "sequences"

SITE = ("chromosome", "position", "ref", "alt")
SAMPLE, GENOTYPE, PHASED = "sample", "genotype", "phased_genotype"
INTERVAL = ("chromosome", "start", "end")
NAME, DESCRIPTION, SEQUENCE, LENGTH, MASKED = "name", "description", "sequence", "length", "soft_masked"

JOINT = "; "  # between the items of a list in a cell. With a bare comma, 10,500 would be one number
