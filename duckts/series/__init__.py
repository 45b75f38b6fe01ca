"""Rows in any order become batches of series on a calendar grid."""
