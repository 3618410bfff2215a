"""Measure builds of one program between two baselines: no profile and fresh Propeller."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from . import methods, placement, timing
from .build import Binary
from .context import Context
from .markdown import print_table
from .measure import Measurement, measure
from .options import Options
from .placement import Times
from .process import BenchError
from .program import Program

_LONGEST_NAME = 90


@dataclass(frozen=True)
class Row:
    name: str  # For --row.
    label: str
    source: str  # Where the profile came from.
    build: Callable[[], Binary]
    own_fresh: "Row | None" = None  # A second yardstick, for a tool with another ceiling.


@dataclass(frozen=True)
class Result:
    row: Row
    binary: Binary
    counts: Measurement


def baselines(ctx: Context, new: Program) -> list[Row]:
    return [Row("none", "No profile", "", partial(methods.no_profile, ctx, new)),
            Row("fresh", "Fresh Propeller", new.release.version,
                partial(methods.clusters, ctx, new, new))]


def evaluate(ctx: Context, rows: Sequence[Row]) -> list[Result]:
    """Build and measure rows, whose output must all be the same as that of the first."""
    results: list[Result] = []
    for row in rows:
        binary = row.build()
        results.append(Result(row, binary, measure(ctx, binary)))
        output, expected = results[-1].counts.output, results[0].counts.output
        if output != expected:
            raise BenchError(f"'{row.label}' changed the output of {binary.path} "
                             f"from {expected!r} to {output!r}")
    return results


def recovery(metric: str, result: Result, none: Result, fresh: Result) -> float | None:
    value, worst, best = (each.counts.total(metric) for each in (result, none, fresh))
    if value is None or worst is None or best is None or worst <= best:
        return None
    return (worst - value) / (worst - best)


def _change(metric: str, result: Result, baseline: Result) -> str:
    value, base = result.counts.total(metric), baseline.counts.total(metric)
    return f"{value / base - 1:+.2%}" if value and base else ""


def _count_columns(results: Sequence[Result]) -> dict[str, list[str]]:
    none = results[0]

    def totals(metric: str) -> list[str]:
        return [f"{result.counts.total(metric):,}" for result in results]

    def recovered(metric: str, result: Result) -> str:
        share = recovery(metric, result, none, results[1])
        own = next((recovery(metric, result, none, other) for other in results
                    if other.row is result.row.own_fresh), None)
        return ("" if share is None else f"{share:.1%}") + ("" if own is None else f" ({own:.0%})")

    columns = {"Taken branches": totals("branches"),
               "Branches vs none": [_change("branches", result, none) for result in results],
               "Branches recovered": [recovered("branches", result) for result in results]}
    if none.counts.total("misses"):
        columns["L1i misses"] = totals("misses")
        columns["Misses recovered"] = [recovered("misses", result) for result in results]
    columns["Instructions"] = totals("instructions")
    columns["Instructions vs fresh"] = [_change("instructions", result, results[1])
                                        for result in results]
    return columns


def _run_times(ctx: Context, options: Options, results: Sequence[Result]) -> list[Times]:
    """Return the times of each result, or none if they are not wanted."""
    if not (options.times_runs and results[0].binary.program.variant.is_native):
        return []
    binaries = {str(index): result.binary for index, result in enumerate(results)}
    times = placement.time_workload(ctx, binaries, options.run_pairs, options.paddings)
    return list(times.values())


def _run_time_columns(results: Sequence[Result], times: Sequence[Times],
                      yardsticks: Mapping[str, Row]) -> dict[str, list[str]]:
    """Give a column of ratios against each yardstick."""
    rows = [result.row for result in results]
    return {heading: placement.column(times, times[rows.index(row)])
            for heading, row in yardsticks.items() if times}


def _timing_columns(ctx: Context, options: Options,
                    results: Sequence[Result]) -> dict[str, list[str]]:
    program = results[0].binary.program
    columns = _run_time_columns(results, _run_times(ctx, options, results),
                                {"Run time vs fresh": results[1].row})
    if options.compile_pairs and results[0].binary.compile:
        compiles = timing.side_by_side(
            {str(index): result.binary.compile for index, result in enumerate(results)
             if result.binary.compile}, options.compile_pairs, f"llc on {program}")
        rows = [compiles.get(str(index)) for index in range(len(results))]
        columns["llc time vs none"] = [timing.paired_ratio(each, compiles["0"]) if each else ""
                                       for each in rows]
        columns["llc peak MB"] = [f"{timing.megabytes(each):.0f}" if each else "" for each in rows]
    return columns


def _print_losers(options: Options, result: Result, yardsticks: Mapping[str, Result]) -> None:
    """List the functions that lose most against the first of the yardsticks."""
    metric = options.losers_by
    if metric not in result.counts.by_function:
        return
    value, *others = (each.counts.by_function[metric] for each in (result, *yardsticks.values()))
    loss = {name: count - others[0].get(name, 0) for name, count in value.items()}
    names = sorted((name for name in loss if loss[name] > 0), key=lambda name: -loss[name])

    def cells(name: str, *tables: Mapping[str, int]) -> list[str]:
        return [f"`{name[:_LONGEST_NAME]}`", *(f"{table.get(name, 0):,}" for table in tables)]

    print_table(f"{result.row.label}, profile from {result.row.source}: "
                f"most {metric} over {next(iter(yardsticks)).lower()}",
                ["Function", "Loss", "This build", *yardsticks],
                [cells(name, loss, value, *others) for name in names[:options.losers]])


def _print_paths(results: Sequence[Result]) -> None:
    for result in results:
        print(f"{result.row.label}, {result.row.source or 'baseline'}:")
        for role, path in {"binary": result.binary.path, **result.binary.files}.items():
            print(f"    {role}: {path}")
        if result.binary.compile:
            print(f"    $ {result.binary.compile}")
    print()


def compare_gains(ctx: Context, options: Options, title: str, ends: Sequence[Row],
                  rows: Sequence[Row], stock: Row | None = None) -> None:
    """Print each row's gain, as a share of that from the first of `ends` to the second.

    Times are given against the second of `ends`, and against `stock` if there is one.
    """
    rows = [row for row in rows if options.wants(row.name)]
    if not rows:
        return
    yardsticks = {"CPU time": ends[1]}
    if stock and options.times_runs:
        yardsticks["Time vs fresh PGO"] = stock
        rows = rows if stock in rows else [stock, *rows]
    print_gains(ctx, options, title, evaluate(ctx, [*ends, *rows]), yardsticks)


def print_gains(ctx: Context, options: Options, title: str, results: Sequence[Result],
                yardsticks: Mapping[str, Row]) -> list[Times]:
    """The first two results are the ends. Return the times of all, if they were taken."""
    columns = {"Build": [result.row.label for result in results],
               "Profile from": [result.row.source for result in results]}
    for metric, name in (("instructions", "Instructions"), ("branches", "Taken branches"),
                         ("misses", "L1i misses")):
        shares = (recovery(metric, result, results[0], results[1]) for result in results)
        columns[name] = ["" if share is None else f"{share:.1%}" for share in shares]
    columns["Instructions vs none"] = [_change("instructions", result, results[0])
                                       for result in results]
    times = _run_times(ctx, options, results)
    _print_all(options, title, columns | _run_time_columns(results, times, yardsticks), results)
    return times


def compare_costs(ctx: Context, options: Options, title: str, plain: Row,
                  rows: Sequence[Row]) -> None:
    """Print the instructions and the time of `rows`, all of them, as ratios to `plain`."""
    results = evaluate(ctx, [plain, *rows])
    counts = [result.counts.instructions for result in results]
    columns = {"Build": [result.row.label for result in results],
               "Profile from": [result.row.source for result in results],
               "Instructions": [f"{count:,}" for count in counts],
               "Instructions vs -O2": [f"{count / counts[0]:.3f}" for count in counts],
               **_run_time_columns(results, _run_times(ctx, options, results),
                                   {"CPU time vs -O2": plain})}
    print_table(title, list(columns), list(zip(*columns.values())), text_columns=2)
    if options.losers:
        for result in results[1:]:
            _print_losers(options, result, {"No profile": results[0]})
    if options.paths:
        _print_paths(results)


def _print_all(options: Options, title: str, columns: Mapping[str, Sequence[str]],
               results: Sequence[Result]) -> None:
    print_table(title, list(columns), list(zip(*columns.values())), text_columns=2)
    print_details(options, results)


def print_details(options: Options, results: Sequence[Result]) -> None:
    """Print what --losers and --paths ask for. The first two results are the baselines."""
    if options.losers:
        for result in results[2:]:
            _print_losers(options, result, {"Fresh": results[1], "No profile": results[0]})
    if options.paths:
        _print_paths(results)


def compare(ctx: Context, options: Options, title: str, new: Program, rows: Sequence[Row]) -> None:
    """Print the table of the rows that the user chose."""
    rows = [row for row in rows if options.wants(row.name)]
    if not rows:
        return
    results = evaluate(ctx, baselines(ctx, new) + rows)
    columns = {"Build": [result.row.label for result in results],
               "Profile from": [result.row.source for result in results],
               **_count_columns(results)}
    if options.timing:
        columns |= _timing_columns(ctx, options, results)
    _print_all(options, title, columns, results)
