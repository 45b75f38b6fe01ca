"""The limits on a call, each set above real use. docs/limits.md lists them."""

MAX_GRID = 50_000_000  # steps in one series, absent ones included
MAX_HORIZON = 100_000
MAX_LAGS = 1_000_000
MAX_PERIOD = 1_000_000
MAX_SEASONS = 8
MAX_WINDOW = 1_000_000_000  # steps or cycles in a smoother's window
MAX_FOLDS = 10_000
MAX_REGRESSORS = 200
MAX_MODELS = 100
MAX_QUANTILES = 1_000
MAX_MODEL_LENGTH = 10_000  # characters of model notation
MAX_MODEL_DEPTH = 16
MAX_FROZEN_LENGTH = 10_000_000
MAX_PACF_LAGS = 50_000  # the recursion's work grows as their square
MAX_ADF_LAGS = 1_000
MAX_DIFFERENCES = 100
MAX_ARMA_COEFFICIENTS = 1_000  # in each list given to ts_arma_acf and ts_arma_roots
MAX_TERMS = 1_000  # time terms of a tslm, and lags of its Breusch-Godfrey test
MAX_TREND_DEGREE = 8
MAX_BACKTEST_ROWS = 10_000_000  # folds times horizon, for one series
MAX_ARIMA_ORDERS = (100, 3, 100, 10, 2, 10)  # p, d, q, P, D, Q
MAX_ARIMA_MODELS = 2_000  # in ranges that are searched in full
MAX_ARIMA_STATE = 800  # steps that a model reaches back
MAX_ARIMA_WORK = 2e11  # a series' length times that squared; with gaps, a fiftieth
