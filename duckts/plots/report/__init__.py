"""One page on a table of series: a row for each, then pictures of those that most need a look."""
