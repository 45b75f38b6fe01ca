"""How a form and its parameters are laid out."""

# A form is a sum of these flags. ETS(A,N,N) has none.
RELATIVE = 1  # multiplicative errors
TREND = 2
DAMPED = 4
COMPOUND = 8  # the trend multiplies
SEASONAL = 16
PROPORTIONAL = 32  # the season multiplies
CLASSICAL = 64  # Holt-Winters: beta and gamma are shares, and the season is updated from the new level
MULTIPLICATIVE = RELATIVE | COMPOUND | PROPORTIONAL

# A parameter vector: four weights, then the states. Entry SEASON + i is the season of y[i].
ALPHA, BETA, GAMMA, PHI, LEVEL, SLOPE, SEASON = range(7)
WEIGHTS = ("alpha", "beta", "gamma", "phi")
NEEDS = (0, TREND, SEASONAL, DAMPED, 0, TREND)  # the flags that bring in each entry before the seasons
