"""The methods text, from what really happened."""
