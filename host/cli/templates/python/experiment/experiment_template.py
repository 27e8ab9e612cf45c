"""A procedure, which drives its own trial."""

from typing import Annotated

from soundstage.pack import Lab, Range, Registry


async def experiment_template(
    lab: Lab, memory: Annotated[int, Range(1, 30)] = 3
) -> None:
    """Forecast a noisy series by the mean of its last values.

    Args:
        memory: How many values does the forecast use?
    """
    series = [10 + lab.random_float(-1, 1) for _ in range(200)]
    errors = lab.tracker("errors")
    for day in range(30, len(series)):
        forecast = sum(series[day - memory : day]) / memory
        errors.add(day, error=abs(forecast - series[day]))

    error = errors.average("error")
    lab.result.set(mean_error=error).pass_if(
        error < 1, f"its mean error is {error:.2f}"
    )


def register_scenarios(registry: Registry) -> None:
    registry.procedure(experiment_template)
