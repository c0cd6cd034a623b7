"""``hardwire prove``."""

import sys
from collections import Counter

import click

from hardwire.api.prove import DEFAULT_TRIALS, prove
from hardwire.cli.common import emit, example, json_option


@click.command(
    "prove", epilog=example("hardwire prove 4-1 lemma-4-2", "hardwire prove 6-2 --trials 20 --json")
)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--trials", default=DEFAULT_TRIALS, show_default=True, help="Cases for each random check."
)
@click.option("--seed", default=0, help="The seed of the random checks.")
@json_option
def command(ids: tuple[str, ...], trials: int, seed: int, as_json: bool) -> None:
    """Check the theorems of Kremer's thesis and on diagonal recurrences, and say how.

    An ID is like 4-3, lemma-4-1, section-4.4.1 or diagonal-limit. With none, all are checked. The
    verdict is "corrected" where the printed statement is false. The exit status is 1 if one fails.
    """
    results = prove(ids, trials=trials, seed=seed)
    tally = Counter(result.verdict for result in results)
    total = f"holds: {tally['holds']}, corrected: {tally['corrected']}, fails: {tally['fails']}"
    emit(as_json, results, "\n\n".join([*map(str, results), total]))
    sys.exit(0 if all(results) else 1)
