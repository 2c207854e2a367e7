"""The pages of an online run."""
