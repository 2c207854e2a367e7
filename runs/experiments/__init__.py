"""The editor of SCALPEL experiments."""
