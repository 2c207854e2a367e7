"""SCALPEL experiments: templates with slots, their modifications, and the versions they make."""
