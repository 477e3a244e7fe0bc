import sys

from upcard_kit.cli import main

if __name__ == "__main__":
    sys.exit(main())
