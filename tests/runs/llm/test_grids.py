from runs.llm.grids import warnings


def test_planning_a_run_that_exists_carries_a_warning(plan_of, start):
    start(temperature=0.5)
    assert any("very settings" in warning for warning in warnings(plan_of(temperature=0.5)))
    assert not any("very settings" in warning for warning in warnings(plan_of(temperature=1)))
