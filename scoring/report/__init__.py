"""The report and the bundle."""
