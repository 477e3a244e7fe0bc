#!/usr/bin/env python
"""`python manage.py X` is `upcard X`."""

import sys

from upcard.cli import main

if __name__ == "__main__":
    sys.exit(main())
