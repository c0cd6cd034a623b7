"""Compile automata into recurrent networks, and prove the result right.

Each name loads its module on first use, so that the command starts quickly.
"""

from pkgutil import resolve_name as _resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwire import export as export
    from hardwire import strategies as strategies
    from hardwire.api.analyze import analyze as analyze
    from hardwire.api.batch import batch as batch
    from hardwire.api.compile import compile as compile
    from hardwire.api.ctrn import CTRN as CTRN
    from hardwire.api.disguise import disguise as disguise
    from hardwire.api.draw import draw as draw
    from hardwire.api.extract import extract as extract
    from hardwire.api.from_function import from_function as from_function
    from hardwire.api.from_torch import from_torch as from_torch
    from hardwire.api.hint import hint as hint
    from hardwire.api.learn import learn as learn
    from hardwire.api.network import Network as Network
    from hardwire.api.network import load as load
    from hardwire.api.prove import prove as prove
    from hardwire.api.repair import repair as repair
    from hardwire.api.train import train as train
    from hardwire.api.verify import verify as verify
    from hardwire.api.weights import from_weights as from_weights
    from hardwire.automata import catalog as catalog
    from hardwire.automata.finite import DFA as DFA
    from hardwire.automata.finite import Mealy as Mealy
    from hardwire.automata.finite import Moore as Moore
    from hardwire.automata.pushdown import DPDA as DPDA
    from hardwire.automata.stochastic import StochasticDFA as StochasticDFA
    from hardwire.automata.turing import TuringMachine as TuringMachine
    from hardwire.data.sample import Sample as Sample
    from hardwire.data.sampling.samples import coverage as coverage
    from hardwire.data.sampling.samples import sample as sample
    from hardwire.formats.read import read as read
    from hardwire.formats.regex import from_regex as from_regex
    from hardwire.formats.write import write as write
    from hardwire.pictures.picture import Picture as Picture
    from hardwire.results import Run as Run
    from hardwire.results import Trace as Trace
    from hardwire.results import Verdict as Verdict
    from hardwire.support.errors import HardwireError as HardwireError
    from hardwire.support.errors import HardwireWarning as HardwireWarning
    from hardwire.support.errors import Impossible as Impossible
    from hardwire.support.errors import NotCertified as NotCertified

__version__ = "0.1.0"

_HOMES = {
    "CTRN": "api.ctrn:CTRN",
    "DFA": "automata.finite:DFA",
    "DPDA": "automata.pushdown:DPDA",
    "HardwireError": "support.errors:HardwireError",
    "HardwireWarning": "support.errors:HardwireWarning",
    "Impossible": "support.errors:Impossible",
    "Mealy": "automata.finite:Mealy",
    "Moore": "automata.finite:Moore",
    "Network": "api.network:Network",
    "NotCertified": "support.errors:NotCertified",
    "Picture": "pictures.picture:Picture",
    "Run": "results:Run",
    "Sample": "data.sample:Sample",
    "StochasticDFA": "automata.stochastic:StochasticDFA",
    "Trace": "results:Trace",
    "TuringMachine": "automata.turing:TuringMachine",
    "Verdict": "results:Verdict",
    "analyze": "api.analyze:analyze",
    "batch": "api.batch:batch",
    "catalog": "automata.catalog",
    "compile": "api.compile:compile",
    "coverage": "data.sampling.samples:coverage",
    "disguise": "api.disguise:disguise",
    "draw": "api.draw:draw",
    "export": "export",
    "extract": "api.extract:extract",
    "from_function": "api.from_function:from_function",
    "repair": "api.repair:repair",
    "from_regex": "formats.regex:from_regex",
    "from_torch": "api.from_torch:from_torch",
    "from_weights": "api.weights:from_weights",
    "hint": "api.hint:hint",
    "learn": "api.learn:learn",
    "load": "api.network:load",
    "prove": "api.prove:prove",
    "read": "formats.read:read",
    "sample": "data.sampling.samples:sample",
    "strategies": "strategies",
    "train": "api.train:train",
    "verify": "api.verify:verify",
    "write": "formats.write:write",
}

if not TYPE_CHECKING:  # A type checker would otherwise accept any misspelt name.
    __all__ = [name for name in _HOMES if name != "strategies"]  # That one needs hypothesis.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hardwire' has no attribute {name!r}")
        globals()[name] = value = _resolve_name(f"hardwire.{_HOMES[name]}")
        return value

    def __dir__() -> list[str]:
        from importlib.util import find_spec

        return sorted(_HOMES if find_spec("hypothesis") else __all__)  # help() loads every name.
