"""The `duckts` command."""
