"""``hardwire integrate``."""

import sys
from fractions import Fraction

import click

from hardwire.api.ctrn import CTRN
from hardwire.api.network import load
from hardwire.cli.common import emit, example, json_option, require_new, to_json
from hardwire.formats.trajectories import as_csv, cells, written_bound
from hardwire.networks.reals import rational
from hardwire.simulation.ctrn.trajectory import FLOAT_METHODS, PRECISE_METHODS
from hardwire.storage.saved import is_saved
from hardwire.support import limits
from hardwire.support.errors import HardwireError
from hardwire.support.files import require_suffix, write_bytes
from hardwire.support.text import counted
from hardwire.words import parse

_UNTIL, _EVERY = 10, "0.1"
_CELL_BYTES = 20  # A float64 in full, with its comma.


@click.command(
    "integrate",
    epilog=example(
        "hardwire compile parity --memory ctrn -o net.safetensors",
        "hardwire integrate net.safetensors --word 101 --every 0.25 -o run.csv",
        "hardwire integrate net.safetensors --word 1 --times 1 --digits 30",
    ),
)
@click.argument("path", metavar="NET")
@click.option("--times", metavar="T,T,...", help="The times, such as 0.5,1,4/3.")
@click.option(
    "--until", metavar="T", help=f"The last time.  [default: {_UNTIL}, or the word's end]"
)
@click.option("--every", metavar="T", help=f"The time between rows.  [default: {_EVERY}]")
@click.option("--digits", type=int, help="Significant digits. Without it, float64 is used.")
@click.option("--word", help="A word for a compiled network to read.")
@click.option(
    "--method", type=click.Choice(FLOAT_METHODS + PRECISE_METHODS, False), help="The integrator."
)
@click.option("--tolerance", type=float, help="The error allowed in each adaptive float64 step.")
@click.option("--step", type=float, help="The fixed step of rk4.")
@click.option("--round-delays", "grid", metavar="GRID", help="First round the delays to this grid.")
@click.option("-o", "--output", metavar="FILE", help="Write a .csv or a .json file.")
@json_option
def command(
    path: str,
    times: str | None,
    until: str | None,
    every: str | None,
    digits: int | None,
    word: str | None,
    method: str | None,
    tolerance: float | None,
    step: float | None,
    grid: str | None,
    output: str | None,
    as_json: bool,
) -> None:
    """Integrate a continuous-time network, and print its trajectory as CSV.

    NET is a saved network, or a YAML file with the keys w, theta and k, and perhaps tau, gain,
    history, v, inputs and unit_names. With --digits, the command says whether they are proved. The
    exit status is 1 if fewer digits hold than were asked for, and only those are written.
    """
    require_new(output, path)
    suffix = None if output is None else require_suffix(output, "a trajectory", ".csv", ".json")
    network = _network(path) if grid is None else _network(path).round_delays(grid)
    symbols = None if word is None else parse(word, network.alphabet)
    row_bytes = (network.units + 1) * max(digits or 0, _CELL_BYTES)
    when = _times(times, until, every, _UNTIL if symbols is None else len(symbols), row_bytes)
    result = network.integrate(
        when, digits=digits, word=symbols, method=method, tolerance=tolerance, step=step
    )
    rows = cells(when, result, result.digits)
    bound = None if result.error_bound is None else written_bound(rows, result, result.error_bound)
    facts = {
        "unit_names": result.unit_names,
        "method": result.method,
        "digits": result.digits,
        "error_bound": bound,
    }
    whole = facts | {"times": [row[0] for row in rows], "values": [row[1:] for row in rows]}
    in_json = as_json if output is None else suffix == ".json"
    text = to_json(whole) + "\n" if in_json else as_csv(result.unit_names, rows)
    accuracy = _accuracy(result.digits, bound)
    if output is None:
        click.echo(text, nl=False)
    else:
        write_bytes(output, text.encode())
        emit(
            as_json, facts | {"output": output}, f"wrote {len(rows):,} rows to {output} {accuracy}"
        )
    # JSON speaks for itself, but the lack of a proof must not go unnoticed.
    worth_saying = bound is None if as_json else output is None
    if digits is not None and worth_saying:
        click.echo(f"integrated {accuracy}", err=True)
    sys.exit(0 if result.digits == digits else 1)


def _accuracy(digits: int | None, bound: str | None) -> str:
    if digits is None:
        return "in float64"
    if bound is None:
        return f"with {counted(digits, 'digit')} on which two runs agree. They are not proved."
    return f"with {counted(digits, 'proved digit')}. No value is off by more than {bound}."


def _network(path: str) -> CTRN:
    network = load(path) if is_saved(path) else CTRN.read(path)
    if not isinstance(network, CTRN):
        raise HardwireError(
            f"{path}: a {network.memory} network runs in discrete time. Use hardwire run, or "
            "compile with --memory ctrn."
        )
    return network


def _times(
    times: str | None, until: str | None, every: str | None, end: int, row_bytes: int
) -> list[Fraction]:
    if times is not None:
        if until is not None or every is not None:
            raise HardwireError("give either --times, or --until and --every.")
        return [rational("--times", text) for text in times.replace(",", " ").split() or [times]]
    last = rational("--until", end if until is None else until)
    gap = rational("--every", _EVERY if every is None else every)
    if last < 0 or gap <= 0:
        raise HardwireError("--until must be 0 or more, and --every must be positive.")
    count = -(last // -gap)
    limits.FILE_BYTES.check(count * row_bytes, "a row at each of those times")
    return [*(gap * index for index in range(count)), last]
