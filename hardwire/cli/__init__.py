"""The ``hardwire`` command. Each subcommand is a module, loaded only when it is used."""

import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn, TextIO

import click
from click.exceptions import Exit

from hardwire.support.errors import HardwireError, Impossible, NotCertified
from hardwire.support.signals import Terminated
from hardwire.support.text import plain

FAULT = 70  # EX_SOFTWARE, the usual status for an internal error.
COMMANDS = {
    "compile": "Wire a machine into a certified network.",
    "run": "Run words through a network.",
    "verify": "Prove a network right, or find a word on which it fails.",
    "check": "Check a proof file, with the checker that stands alone.",
    "repair": "Fine-tune a trained model until it is certified.",
    "show": "Describe or draw a machine, a network or a run.",
    "analyze": "Say which memories can hold a machine.",
    "prove": "Check the thesis's theorems.",
    "export": "Write a network for ONNX, PyTorch or numpy.",
    "sample": "Draw labelled words from a machine.",
    "learn": "Guess a DFA from labelled words.",
    "train": "Train a network on a machine or on labelled words.",
    "extract": "Recover a finite machine from a network.",
    "integrate": "Integrate a continuous-time network.",
    "reproduce": "Repeat a published experiment.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_statuses():  # --help and --version print while they are parsed.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_statuses(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
            try:
                return super().invoke(ctx)
            except (Impossible, NotCertified) as answer:
                from hardwire.cli.common import report_no

                report_no(answer)
                ctx.exit(1)


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """Turn each failure into a message and a status. Python and click would give 1, "refuted"."""
    try:
        yield
    except Exit:
        raise
    except click.ClickException as error:
        with _even_if_unwritable():
            error.show()
        raise Exit(2) from None
    except HardwireError as error:
        _fail(2, error)
    except MemoryError:
        _fail(2, "out of memory. Try a smaller job, or tight bounds.")
    except OSError as error:  # Files report their own, so this is most likely the output.
        _drop_if_unwritable(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise Exit(141) from None  # As a shell reports it.
        _fail(2, f"{error.filename or 'output'}: {error.strerror or error}.")
    except Terminated:
        _fail(143, "terminated.")
    except KeyboardInterrupt:
        _fail(130, "interrupted.")
    except SystemExit:
        raise
    except BaseException:  # A panic in a library written in Rust is not an Exception.
        _complain("fault", traceback.format_exc().rstrip())
        _fail(FAULT, "hardwire itself failed, which says nothing about your input. Report this.")


def _fail(status: int, message: object) -> NoReturn:
    _complain("error", message)
    raise Exit(status)


def _complain(kind: str, message: object) -> None:
    with _even_if_unwritable():
        click.echo("\n".join(map(plain, f"{kind}: {message}".split("\n"))), err=True)


@contextmanager
def _even_if_unwritable() -> Iterator[None]:
    """A message that cannot be written must not change the exit status."""
    try:
        yield
    except OSError:
        _drop_if_unwritable(sys.stderr)


def _drop_if_unwritable(stream: TextIO) -> None:
    """Python would try once more to write what is buffered as it exits, and complain."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  hardwire compile tomita4 -o net.safetensors\n"
    "  hardwire run net.safetensors 1001 10001",
)
@click.version_option(package_name="hardwire")
def main() -> None:
    """Compile automata into recurrent networks, and prove the result right.

    The exit status is 0 for done or yes; 1 for refuted, unknown, impossible or not certified; 2
    for bad input; and 70 for a fault in hardwire itself.
    """
    if hasattr(sys.stdout, "reconfigure"):  # A terminal without ε should not stop the command.
        sys.stdout.reconfigure(errors="backslashreplace")
