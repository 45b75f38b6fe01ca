"""Finding the periods of a series: lines in its spectrum that stand above their surroundings."""
