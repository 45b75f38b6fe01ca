"""The functions that take a model."""
