"""Compile automata into recurrent networks, and prove the result right.

Each name loads its module on first use, so that the command starts quickly.
"""

from pkgutil import resolve_name as _resolve_name

_HOMES = {
    "CTRN": "api.ctrn:CTRN",
    "DFA": "automata.finite:DFA",
    "DPDA": "automata.pushdown:DPDA",
    "HardwireError": "errors:HardwireError",
    "HardwireWarning": "errors:HardwireWarning",
    "Impossible": "errors:Impossible",
    "Mealy": "automata.finite:Mealy",
    "Moore": "automata.finite:Moore",
    "Network": "api.network:Network",
    "NotCertified": "errors:NotCertified",
    "Picture": "pictures.picture:Picture",
    "Run": "results:Run",
    "Sample": "formats.samples.sample:Sample",
    "StochasticDFA": "automata.stochastic:StochasticDFA",
    "Trace": "results:Trace",
    "TuringMachine": "automata.turing:TuringMachine",
    "Verdict": "results:Verdict",
    "analyze": "api.analyze:analyze",
    "batch": "api.batch:batch",
    "catalog": "automata.catalog",
    "compile": "api.compile:compile",
    "coverage": "api.sample:coverage",
    "disguise": "api.disguise:disguise",
    "draw": "api.draw:draw",
    "export": "export",
    "extract": "api.extract:extract",
    "from_regex": "formats.regex:from_regex",
    "from_torch": "api.from_torch:from_torch",
    "from_weights": "api.weights:from_weights",
    "hint": "api.hint:hint",
    "load": "api.network:load",
    "prove": "api.prove:prove",
    "read": "formats.read:read",
    "sample": "api.sample:sample",
    "strategies": "strategies",
    "train": "api.train:train",
    "verify": "api.verify:verify",
    "write": "formats.write:write",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hardwire' has no attribute {name!r}")
    globals()[name] = value = _resolve_name(f"hardwire.{_HOMES[name]}")
    return value
