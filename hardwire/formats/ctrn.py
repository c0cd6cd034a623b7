"""A continuous-time network written by hand in YAML or JSON."""

import re

from hardwire.formats.documents import Section, load
from hardwire.networks.ctrn import ContinuousNet
from hardwire.support.errors import HardwireError, naming
from hardwire.support.files import PathLike

_REQUIRED = ("w", "theta", "k")
_OPTIONAL = ("tau", "gain", "history", "v", "inputs", "unit_names")


def read_ctrn(path: PathLike) -> ContinuousNet:
    """The keys are the keywords of ``hardwire.CTRN``, in any case. Every number is exact."""
    document = load(path)
    with naming(path):
        if not isinstance(document, Section):
            raise HardwireError("this is not a CTRN. Write a mapping with the keys w, theta and k.")
        section = Section()
        for key, value in document.items():
            name = key.lower() if isinstance(key, str) else key
            if name in section:
                raise HardwireError(f"{document.place(key)}{name} is given twice. Give it once.")
            section[name], section.lines[name] = value, document.lines.get(key, 0)
        section.require_keys("the CTRN", _REQUIRED, _OPTIONAL)
        if empty := [key for key, value in section.items() if value is None]:
            raise HardwireError(f"{section.place(empty[0])}{empty[0]} has no value. Give one.")
        try:
            return ContinuousNet.from_parameters(**section)
        except HardwireError as error:
            # Each refusal begins with the parameter that is at fault.
            culprit = re.split(r"\W", str(error), maxsplit=1)[0]
            place = section.place(culprit) if culprit in section else ""
            raise HardwireError(f"{place}{error}") from None
