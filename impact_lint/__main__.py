"""`python -m impact_lint` is the `impact-lint` command."""

import sys

from impact_lint.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
