"""An exponential for kernels. Unlike the library's, it vectorises."""

import numpy as np

from workers.kernels import step


@step
def exp(argument: float) -> float:
    """To about 1e-14. The argument is held within 700 of 0, so the result is never 0 or infinite."""
    power = min(max(argument, -700.0), 700.0) * 1.4426950408889634
    whole = np.rint(power)
    x = (power - whole) * 0.6931471805599453
    # Taylor's series in Estrin's order, whose short chains of dependent products keep the processor busy.
    square = x * x
    low = (1 + x) + square * (1 / 2 + x * (1 / 6))
    middle = (1 / 24 + x * (1 / 120)) + square * (1 / 720 + x * (1 / 5040))
    high = (1 / 40320 + x * (1 / 362880)) + square * (1 / 3628800 + x * (1 / 39916800))
    series = low + square * square * (middle + square * square * high)
    # Adding 2^52 leaves the biased exponent in the low bits, from where it is shifted into place.
    return float(series * np.int64(np.float64(whole + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64))
