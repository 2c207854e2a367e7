"""The methods text, from what really happened. `paragraphs` puts it together."""
