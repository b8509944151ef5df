"""Paired differences between generators, in words."""

from collections.abc import Sequence

from geophys_core.decisions.paired import Difference
from geophys_core.reports.tables import Table
from geophys_core.reports.terminal import Summary

COLUMNS = ("first", "second", "shared names", "first - second", "95% interval", "more plausible")


def describe_differences(differences: Sequence[Difference]) -> Summary:
    rows = [
        (*each[:4], f"{each.low:.3f} to {each.high:.3f}", _more_plausible(each))
        for each in differences
    ]
    return ["", Table(COLUMNS, rows)] if rows else []


def _more_plausible(difference: Difference) -> str:
    if difference.low <= 0 <= difference.high:
        return "cannot be told apart"
    return difference.first if difference.mean < 0 else difference.second
