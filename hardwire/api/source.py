"""A machine or a network, as a user names it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hardwire.support.errors import HardwireError

if TYPE_CHECKING:
    from hardwire.api.network import Network
    from hardwire.automata.machine import Machine


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a catalogue name, a one-liner or a regular expression, with the readers' options."""

    name: str | None
    regex: str | None
    options: Mapping[str, Any]

    @property
    def given(self) -> bool:
        return self.name is not None or self.regex is not None

    @property
    def is_network(self) -> bool:
        from hardwire.storage.saved import is_saved

        return self.name is not None and len(self.name) < 256 and is_saved(self.name)

    def machine(self) -> "Machine":
        if (self.name is None) == (self.regex is None):
            raise HardwireError("name one machine: a file, a catalogue name, or --regex PATTERN.")
        if self.name is None:
            from hardwire.formats.regex import from_regex

            self.allow_only("a regular expression", "alphabet", "tokens")
            return from_regex(self.regex or "", **self.options)
        if "tokens" in self.options:
            raise HardwireError("--tokens applies only to --regex. Leave it out.")
        if self.is_network:
            if (machine := self.network().machine) is None:
                raise HardwireError(f"{self.name}: this network was saved without a machine.")
            return machine
        # A bare word with no underscore is neither a path nor a bbchallenge machine.
        if not os.path.isfile(self.name) and self.name.replace("-", "").isalnum():  # noqa: PTH113
            from hardwire.automata import catalog

            if not self.name[0].isdigit():
                try:
                    machine = catalog.get(self.name)
                except HardwireError as error:
                    raise HardwireError(
                        f"{self.name}: there is no such file, and {error}"
                    ) from None
                self.allow_only("a machine from the catalogue")
                return machine
        from hardwire.formats.read import read

        return read(self.name, **self.options)

    def network(self) -> "Network":
        """The saved network, or else the machine compiled with the default settings."""
        from hardwire.api.compile import compile
        from hardwire.api.network import load

        if not self.is_network or self.regex is not None:
            return compile(self.machine())
        self.allow_only("a saved network")
        return load(self.name or "")

    def allow_only(self, subject: str, *allowed: str) -> None:
        for name in self.options:
            if name not in allowed:
                raise HardwireError(f"{flag(name)} does not apply to {subject}. Leave it out.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
