"""Series from a file as people save it."""
