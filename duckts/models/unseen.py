"""Seasons that a history never shows, such as the nights of a sensor that runs by day."""

from duckts.kernels.runtime import Bools, Ragged, Remarks
from duckts.kernels.seasons import fewest_in_a_season


def note_unseen_seasons(y: Ragged, period: int, seasonal: Bools | bool, remarks: Remarks) -> None:
    remarks.note(
        (fewest_in_a_season(y, period) == 0) & seasonal,
        "some seasons have no value at all, so their forecasts are guesses",
    )
