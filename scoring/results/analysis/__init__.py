"""From a dataset to numbers, and from those to tables and sentences. No database."""
