"""``hardwire learn``."""

from dataclasses import fields
from typing import Any

import click

from hardwire.api.learn import DEFAULT_HOLD_OUT, DEFAULT_SECONDS, learn
from hardwire.cli.common import emit, example, json_option, require_new, typed_alphabet
from hardwire.cli.summaries import machine_facts
from hardwire.data.files import FORMATS, files_of
from hardwire.data.learning import METHODS, verdicts_of
from hardwire.data.sample import Sample
from hardwire.formats.write import machine_suffix, write


@click.command(
    "learn",
    epilog=example(
        "hardwire sample tomita4 -n 500 -o words.csv",
        "hardwire learn words.csv -o machine.yaml",
        "hardwire compile machine.yaml -o net.safetensors",
    ),
)
@click.argument("path", metavar="SAMPLE")
@click.option("-o", "--output", metavar="FILE", help="Write the machine, as .yaml or .json.")
@click.option("--method", type=click.Choice(METHODS, False), help="Use one learner, not both.")
@click.option(
    "--hold-out", type=float, help=f"The share of words to test on.  [default: {DEFAULT_HOLD_OUT}]"
)
@click.option("--test", metavar="FILE", help="Test on these words, not on a share of SAMPLE.")
@click.option("--seconds", default=DEFAULT_SECONDS, help="The budget for learning and testing.")
@click.option("--seed", default=0, help="It chooses the held-out words.")
@click.option("--format", type=click.Choice(FORMATS), help="SAMPLE's format, if it does not show.")
@click.option("--alphabet", help="Widen or order the alphabet: 01, or 'SYN ACK', or a JSON list.")
@json_option
def command(
    path: str,
    output: str | None,
    test: str | None,
    format: str | None,
    alphabet: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Guess a DFA from labelled words, and measure it on held-out ones.

    SAMPLE is a file of words or a FLaRe folder. The machine fits all of it, but nothing is proved
    about other words.
    """
    require_new(output, *files_of(path), *files_of(test))
    if output is not None:
        machine_suffix(output)  # Refuse before the work, not after it.
    symbols = None if alphabet is None else typed_alphabet(alphabet, tokens=False)
    sample = _labelled(path, format, symbols)
    unseen = None if test is None else _labelled(test, None, symbols)
    found = learn(sample, report=True, test=unseen, **settings)
    if output is not None:
        write(found.machine, output)
    facts = {field.name: getattr(found, field.name) for field in fields(found)}
    facts |= {"machine": machine_facts(found.machine), "proved": False, "output": output}
    written = f"written to {output}" if output else "not written: give -o FILE to keep the machine"
    emit(as_json, facts, f"{found}\n{written}")


def _labelled(path: str, format: str | None, alphabet: tuple[str, ...] | None) -> Sample:
    sample = Sample.read(path, format=format, alphabet=alphabet)
    verdicts_of(sample, path)  # A fault in the labels is refused here, where the file has a name.
    return sample
