"""Having models write stories: the prompt, and splitting their replies."""
