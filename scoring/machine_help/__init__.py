"""The lead’s pages for key matching and uncertainty markers."""
