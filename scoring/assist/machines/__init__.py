"""Second look and machine raters."""
