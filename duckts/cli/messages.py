"""What commands say beside their results, which alone go to standard output."""

import sys


class CommandError(Exception):
    """Ends the command with its text, and exit code 1."""


def say(message: str) -> None:
    print(f"duckts: {message}", file=sys.stderr, flush=True)
