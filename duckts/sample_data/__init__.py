"""The table that the examples run on. SOURCE.md says where it comes from."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa


def sample() -> "pa.Table":
    """Monthly sales of six kinds of US retailer, 2008 to 2019, in millions of dollars.

    The columns are `store` (the trade group), `item` (the kind of business), `month` and `revenue`.
    """
    from pyarrow import csv

    options = csv.ConvertOptions(column_types={"revenue": "double"})
    return csv.read_csv(Path(__file__).with_name("sales.csv"), convert_options=options)
