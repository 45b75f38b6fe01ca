-- Has the model left anything in its residuals? Runs on the sample table `sales`.

CREATE OR REPLACE TEMP TABLE residuals AS
FROM ts_residuals('sales', 'month', 'revenue', key := ['store', 'item'], model := 'log(arima(0,1,1)(0,1,1))');

-- Small p-values say that the residuals are autocorrelated, or not normal.
-- The model has two MA coefficients, hence dof.
SELECT store, item,
       ts_me(value, fitted) AS bias,
       ts_mape(value, fitted) AS mape,
       ts_ljung_box(month, innovation, lags := 24, dof := 2).p_value AS white_noise_p,
       ts_jarque_bera(month, innovation).p_value AS normal_p
FROM residuals
GROUP BY store, item
ORDER BY white_noise_p;

-- The lags that the model has missed. About one in twenty shows by chance.
SELECT store, item, list(lag ORDER BY lag) AS missed_lags
FROM ts_acf('residuals', 'month', 'innovation', key := ['store', 'item'], lags := 24)
WHERE abs(acf) > bound
GROUP BY store, item
ORDER BY store, item;

-- The tails: a ratio well above 1 means that wide prediction intervals will be too narrow.
SELECT store, item, (max(sample) - min(sample)) / (max(line) - min(line)) AS range_over_normal
FROM ts_qq('residuals', 'month', 'innovation', key := ['store', 'item'])
GROUP BY store, item
ORDER BY range_over_normal DESC;
