import numpy as np

from workers.leakage.checks.target_rebuilt import Problem, _exact_subset


def test_a_column_whose_gaps_only_hide_bad_rows_is_no_part_of_the_sum():
    first, second, bystander = np.random.default_rng(0).normal(size=(3, 200))
    target = first + second
    target[:5] += 1
    bystander[:50] = np.nan
    problem = Problem("a weighted sum", target, np.array([first, second, bystander]), tolerance=1e-6)
    assert _exact_subset(problem, [0, 1, 2]) == [0, 1]
