#!/usr/bin/env python
"""Django's usual entry point: the same as the `lastexam` command."""

import sys

from portal.command import main

if __name__ == "__main__":
    sys.exit(main())
