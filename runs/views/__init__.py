"""Pages that show several ways of getting responses side by side."""
