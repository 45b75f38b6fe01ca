"""`tslm`: regression on time terms and regressors, by least squares or with ARIMA errors."""

from duckts.kernels.runtime import CallError
from duckts.models.contract import Model
from duckts.models.notation import Call
from duckts.models.registry import importing_models
from duckts.models.tslm.arima_errors import RegressionWithErrors
from duckts.models.tslm.ordinary import Regression
from duckts.models.tslm.terms import Terms


def build(call: Call) -> Model:
    call.allow(arguments=1, keywords=("errors",))
    terms = Terms.read(call.arguments[0] if call.arguments else Call("trend"))
    if "errors" not in call.keywords:
        return Regression(terms)
    errors = call.keywords["errors"]
    if not isinstance(errors, Call) or errors.name != "arima":
        raise CallError("tslm's errors must be an arima model")
    with importing_models:
        from duckts.models.arima import build_errors  # arima imports this package, for its long seasons

    return RegressionWithErrors(terms, build_errors(errors))
