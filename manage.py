#!/usr/bin/env python
"""The same program as the `tomlab` command."""

from tomlab.cli import main

if __name__ == "__main__":
    main()
