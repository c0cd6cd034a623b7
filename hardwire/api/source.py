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
        if not self._may_be_file:
            return False
        from hardwire.storage.saved import is_saved

        return self._is_model_folder or is_saved(self.name or "") or self.is_checkpoint

    @property
    def _is_model_folder(self) -> bool:
        from hardwire.export.folders import is_model_folder

        return self._may_be_file and is_model_folder(self.name or "")

    @property
    def is_checkpoint(self) -> bool:
        if not self._may_be_file:
            return False
        from hardwire.export.importing.files import is_checkpoint

        return is_checkpoint(self.name or "")

    @property
    def _may_be_file(self) -> bool:
        # Unlike Path.exists, this does not raise on a name that is too long for a file.
        return self.name is not None and os.path.exists(self.name)  # noqa: PTH110

    def machine(self) -> "Machine":
        if (self.name is None) == (self.regex is None):
            raise HardwireError("name one machine: a file, a catalogue name, or --regex PATTERN.")
        if self.name is None:
            from hardwire.formats.regex import from_regex

            self.allow_only("a regular expression", "alphabet", "tokens")
            return from_regex(self.regex or "", **self.options)
        if "tokens" in self.options:
            raise HardwireError("--tokens applies only to --regex. Leave it out.")
        if self.is_checkpoint:
            raise HardwireError(
                f"{self.name}: a checkpoint holds no machine. 'hardwire extract' can recover one."
            )
        # Such a folder holds no machine, and may be named after one from the catalogue.
        if self.is_network and not self._is_model_folder:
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

    def network(self, machine: "Machine | None" = None, **description: Any) -> "Network":
        """What ``open_network`` gives, or else the machine compiled with the default settings."""
        from hardwire.api.checkpoints import open_network, require_no_description
        from hardwire.api.compile import compile

        if not self.is_network or self.regex is not None:
            require_no_description(self.name or "--regex", **description)
            return compile(self.machine())
        if self.is_checkpoint and "alphabet" in self.options:
            raise HardwireError("--alphabet is for a machine. Give a checkpoint --symbols.")
        self.allow_only("a saved network")
        return open_network(self.name or "", machine, **description)

    def allow_only(self, subject: str, *allowed: str) -> None:
        for name in self.options:
            if name not in allowed:
                raise HardwireError(f"{flag(name)} does not apply to {subject}. Leave it out.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
