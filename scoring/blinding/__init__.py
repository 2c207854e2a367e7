"""Who may see what, and until when."""
