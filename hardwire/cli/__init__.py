"""The ``hardwire`` command. Each subcommand is a module, loaded only when it is used."""

import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from hardwire.support.errors import HardwireError, Impossible, NotCertified
from hardwire.support.text import plain

COMMANDS = {
    "compile": "Wire a machine into a certified network.",
    "run": "Run words through a network.",
    "verify": "Prove a network right, or find a word on which it fails.",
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

    def invoke(self, ctx: click.Context) -> Any:
        """Turn a refusal into one line and an exit status, and a warning into one line."""
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
            try:
                return super().invoke(ctx)
            except (Impossible, NotCertified) as answer:
                from hardwire.cli.common import report_no

                report_no(answer)
                ctx.exit(1)
            except HardwireError as error:
                _complain("error", error)
            except MemoryError:
                _complain("error", "out of memory. Try a smaller job, or tight bounds.")
            except OSError as error:  # Files report their own, so this is most likely the output.
                _drop_output()
                if isinstance(error, BrokenPipeError):
                    ctx.exit(141)  # As a shell reports it. 1 would mean refuted.
                _complain("error", f"{error.filename or 'output'}: {error.strerror or error}.")
            except KeyboardInterrupt:
                _complain("error", "interrupted.")
                ctx.exit(130)
        return ctx.exit(2)


def _drop_output() -> None:
    """Python would try once more to write what is buffered as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _complain(kind: str, message: object) -> None:
    click.echo("\n".join(map(plain, f"{kind}: {message}".split("\n"))), err=True)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  hardwire compile tomita4 -o net.safetensors\n"
    "  hardwire run net.safetensors 1001 10001",
)
@click.version_option(package_name="hardwire")
def main() -> None:
    """Compile automata into recurrent networks, and prove the result right.

    The exit status is 0 for done or yes; 1 for refuted, unknown, impossible or not certified; and
    2 for bad input.
    """
    if hasattr(sys.stdout, "reconfigure"):  # A terminal without ε should not stop the command.
        sys.stdout.reconfigure(errors="backslashreplace")
