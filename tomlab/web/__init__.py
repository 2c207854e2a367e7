"""What all pages and API views share. It knows no study."""
