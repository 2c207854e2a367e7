"""The lead’s pages for key matching and markers, and what the lists of all machines share."""
