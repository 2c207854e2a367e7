"""Reading an answer against its key. Plain functions on text, without the database."""
