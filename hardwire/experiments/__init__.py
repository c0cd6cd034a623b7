"""The published experiments that can be run again. Each module loads only when it is used."""

from importlib import import_module

from hardwire.experiments.report import Report
from hardwire.support.errors import require_choice

# Each module has ``run(*, seed: int, quick: bool) -> Report``.
EXPERIMENTS = {
    "chen-wermter": ("chen_wermter", "Chen and Wermter's Table 1, and a better route."),
    "designs": ("designs", "The thesis's eleven designs, each trained with ten seeds."),
    "reber": ("reber", "A trained predictor of the Reber grammar, and a wired one."),
    "dead-state": ("dead_state", "Stack learning, with and without dead-state labels."),
    "hints": ("hints", "Giles and Omlin: learning from a partly wired DFA."),
}


def reproduce(name: str, *, seed: int = 0, quick: bool = False) -> Report:
    """Run the experiment called ``name``. With ``quick`` it is smaller, and so noisier."""
    require_choice("the experiment", name, tuple(EXPERIMENTS))
    module = import_module(f"{__name__}.{EXPERIMENTS[name][0]}")
    report: Report = module.run(seed=seed, quick=quick)
    return report
