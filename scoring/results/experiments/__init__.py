"""The results of SCALPEL experiments."""
