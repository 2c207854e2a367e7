"""Collecting responses from language models."""
