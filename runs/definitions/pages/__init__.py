"""The pages under a study's Tests."""
