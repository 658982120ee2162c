"""Prints the benchmark's rows."""

from statistics import median

HEADER = "| Measure | Lastcall | Other | Ratio | Target |\n|---|---|---|---|---|"
_SCALES = {"ms": 1000, "s": 1, "MB": 1}


def row(measure, ours, other, target, unit="ms"):
    verdict = "" if ours / other <= target else " (missed)"
    figures = " | ".join(f"{value * _SCALES[unit]:.1f} {unit}" for value in (ours, other))
    print(f"| {measure} | {figures} | {ours / other:.2f}{verdict} | {target} |", flush=True)


def median_and_worst(measure, pairs, target, kind="file"):
    ranked = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    row(f"{measure}, median {kind}", *ranked[len(ranked) // 2], target)
    row(f"The same, worst {kind}", *ranked[-1], target)


def side_by_side(*jobs, runs=5):
    """The median result of each job, run in turns, so that a slow spell of the machine falls on all of them."""
    return [median(results) for results in zip(*([job() for job in jobs] for _ in range(runs)), strict=True)]
