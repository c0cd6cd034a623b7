"""A DFA that agrees with labelled words, by AALpy's state-merging learners.

Both start from the tree of the words' prefixes, and merge states for as long as no accepted word
meets a rejected one. RPNI takes the first merge that works, in the order of the states' words. EDSM
(evidence-driven state merging) takes the one that brings the most labelled states together.
"""

from collections.abc import Mapping
from typing import Any

from aalpy.learning_algs import run_GSM
from aalpy.learning_algs.general_passive.GsmNode import GsmNode, unknown_output
from aalpy.learning_algs.general_passive.ScoreFunctionsGSM import SimpleScoreCalculation

from hardwire.automata.finite import DFA
from hardwire.support.budget import Budget


def merged(
    labels: Mapping[tuple[str, ...], bool], alphabet: tuple[str, ...], method: str, budget: Budget
) -> DFA:
    """A move that no word takes is missing, and a state in which no word ends rejects."""
    # The learners break ties by the order of the words, which should not matter to the result.
    examples = sorted(labels.items(), key=lambda example: (len(example[0]), example[0]))
    with budget.search(f"learning by {method.upper()}", "pairs of states") as spend:

        def compatible(one: Any, other: Any) -> bool:
            spend(1)
            return bool(GsmNode.deterministic_compatible(one, other))

        if method == "edsm":
            choice = {"score_calc": SimpleScoreCalculation(compatible, _evidence)}
        else:
            choice = {
                "score_calc": SimpleScoreCalculation(compatible),
                "node_order": "short-lex",
                "consider_only_min_blue": True,
            }
        root = run_GSM(examples, data_format="labeled_sequences", convert=False, **choice)
    name_of = {node: f"q{number}" for number, node in enumerate(root.get_all_nodes())}
    moves = {
        name: {symbol: name_of[target] for symbol, _, target in node.transition_iterator()}
        for node, name in name_of.items()
    }
    accepting = [name for node, name in name_of.items() if node.get_prefix_output() is True]
    return DFA(moves, start=name_of[root], accepting=accepting, alphabet=alphabet)


def _evidence(merged_into: Mapping[Any, Any]) -> int:
    """How many fewer labelled states there are after a merge."""
    labelled = [node for node in merged_into if node.get_prefix_output() is not unknown_output]
    return len(labelled) - len({merged_into[node] for node in labelled})
