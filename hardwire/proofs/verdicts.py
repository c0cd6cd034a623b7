"""The one place that says certified, bounded, refuted or impossible.

Searches and builders only propose. Each function here has the checker confirm the proposal first.
"""

from dataclasses import dataclass, replace

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore, lower
from hardwire.automata.machine import Machine, has_room, kind_of
from hardwire.automata.pushdown import DPDA
from hardwire.automata.table import Table
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.memories import MEMORIES, lookup
from hardwire.networks.base import Net
from hardwire.proofs.checker.agreement import Goal, check_pairs, check_up_to, completed
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, softmax_lead
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.proofs.checker.proof import Automaton, Proof, Proved, Spend
from hardwire.proofs.checker.scans import coverage
from hardwire.results import Verdict, contrast, is_acceptor, run_from_labels
from hardwire.support.errors import HardwireError, Impossible, listing
from hardwire.words import encode

NOT_SHORTEST = "a shorter counterexample may exist"
NARROW = "it fails so narrowly that another library or batch size may decide it otherwise"

_NEEDS = {"pushdown": ("a pushdown automaton", "stack"), "turing": ("a Turing machine", "tape")}


@dataclass(frozen=True, slots=True)
class Counterexample:
    """A word on which a search saw the network fail, and whether it ran every shorter word.

    ``is_narrow`` means that rounding may have decided it.
    """

    word: tuple[str, ...]
    is_shortest: bool = False
    is_narrow: bool = False


def unknown(arithmetic: str, reason: object, details: tuple[str, ...] = ()) -> Verdict:
    return Verdict(status="unknown", arithmetic=arithmetic, reason=str(reason), details=details)


def judge(
    net: Net,
    machine: Machine,
    arithmetic: str,
    proof: Proof,
    spend: Spend,
    domain: Domain = ALL_WORDS,
) -> Verdict:
    """What ``proof`` shows. A network that provably follows another automaton is refuted."""
    if not isinstance(proof, Proof):
        raise TypeError(f"a {type(proof).__name__} is no kind of proof that the checker knows")
    require_comparable(net, machine)
    about = proof.arithmetic or arithmetic
    try:
        if proof.covers is not None and type(net) not in proof.covers:
            raise Rejected(f"this kind of proof does not cover the equation of this {net.memory}")
        if arithmetic not in ("exact", net.dtype):
            raise Rejected(f"the weights are not in {arithmetic}")
        proved = proof.confirm(net, machine, FORMATS[arithmetic], spend)
        if net.ends_in_softmax:
            proved = _through_softmax(proved, len(net.output_labels), arithmetic)
        wrong = (
            None if proved.follows is None else _difference(net, proved.follows, machine, domain)
        )
    except Rejected as refusal:
        return unknown(about, refusal)
    assumptions = proved.assumptions + net.caveats
    if wrong is not None:
        word, reason = wrong
        return Verdict(
            status="refuted",
            arithmetic=about,
            counterexample=word,
            reason=reason,
            domain=domain.description,
            assumptions=assumptions,
        )
    if net.has_parallel_forms:
        proved = replace(proved, details=(*proved.details, coverage(proved.covers_scans)))
    return _positive(replace(proved, assumptions=assumptions), about, domain)


def _through_softmax(proved: Proved, labels: int, arithmetic: str) -> Proved:
    """A proof is about the scores that enter a final softmax. Their lead must survive it."""
    needed = softmax_lead(labels, FORMATS[arithmetic])
    if proved.margin is None or not proved.margin > needed:
        raise Rejected(f"the final softmax could round a lead of under {needed:.3g} to a tie")
    contract = f"the final softmax keeps a score highest that leads by more than {needed:.3g}"
    return replace(proved, assumptions=(*proved.assumptions, contract))


def _positive(proved: Proved, arithmetic: str, domain: Domain) -> Verdict:
    bounds = [most for most in (proved.max_length, domain.max_length) if most is not None]
    return Verdict(
        status="bounded" if bounds else "certified",
        arithmetic=arithmetic,
        max_length=min(bounds, default=None),
        domain=domain.description,
        margin=proved.margin,
        noise=proved.noise,
        delay_tolerance=proved.delay_tolerance,
        probability_error=proved.probability_error,
        assumptions=proved.assumptions,
        details=proved.details,
    )


def _difference(
    net: Net, follows: Automaton, machine: Machine, domain: Domain
) -> tuple[tuple[str, ...], str] | None:
    """A shortest word on which the automaton's run is not the machine's, and how they differ."""
    if not isinstance(machine, FiniteMachine) or lookup(net.memory).predicts:
        raise Rejected("this kind of proof is about a finite machine's outputs")
    goal, ours = Goal.of(net, machine, domain), completed(follows, net)
    comparison = compare(ours, goal.table, goal.judged)
    if comparison.word is None:
        check_pairs(ours, goal.table, comparison.pairs, goal.judged)
        return None
    if goal.longest is not None and len(comparison.word) > goal.longest:
        check_up_to(ours, goal, goal.longest)
        return None
    word = domain.completed(comparison.word, net.alphabet)
    if word is None:
        raise Rejected(f"the network seems wrong on {list(comparison.word)}, which does not count")
    return word, _how_runs_differ(ours, machine, comparison.word)


def _how_runs_differ(ours: Table, machine: FiniteMachine, word: tuple[str, ...]) -> str:
    states = ours.walk(encode(word, ours.alphabet))
    if (ours.output[states] < 0).any():
        raise Rejected(f"the proof does not say what the network does on {list(word)}")
    said = run_from_labels(ours.labels, [ours.label(state) for state in states])
    if said == machine.run(word):
        raise Rejected(f"on {list(word)} the labels differ, but the runs do not")
    return contrast(said, machine.run(word), len(word))


def refute(
    net: Net, machine: Machine, arithmetic: str, found: Counterexample, domain: Domain = ALL_WORDS
) -> Verdict:
    """Refuted, if the network really fails when it is run on the word as a user would run it."""
    require_comparable(net, machine)
    if not domain.holds(found.word):
        return unknown(arithmetic, "the network fails on a word that does not count")
    failure = lookup(net.memory).part("failure")(net, machine, arithmetic, found.word)
    if failure is None or (failure.is_only_at_start and not domain.holds(())):
        return unknown(arithmetic, "a word that seemed to fail did not when it was run alone")
    details = [] if found.is_shortest else [NOT_SHORTEST]
    if found.is_narrow and failure.arithmetic != "exact":
        details.append(NARROW)
    return Verdict(
        status="refuted",
        arithmetic=failure.arithmetic,
        counterexample=found.word,
        domain=domain.description,
        reason=failure.reason,
        assumptions=net.caveats,
        details=tuple(details),
    )


def impossible(memory: str, machine: FiniteMachine, witness: Cycle | Lookalikes) -> Impossible:
    """The answer that no network of ``memory`` holds ``machine``. It must be shown."""
    entry, table = lookup(memory), lower(machine)
    if entry.limitation is None:
        raise Rejected(f"no theorem limits the memory {memory}")
    limitation = entry.part("limitation")
    limitation.check(table, witness)
    moral = f" {limitation.moral[0].upper()}{limitation.moral[1:]}." if limitation.moral else ""
    return Impossible(
        f"no {limitation.subject} can hold this machine: {witness.explain(table.alphabet)}."
        f"{moral} Use memory '{limitation.instead}'.",
        witness,
    )


def not_regular(memory: str, machine: DPDA, witness: Counting) -> Impossible:
    """The answer that ``machine`` counts, which a network with finitely many states cannot."""
    from hardwire.proofs.checker.counting import check_counting

    if not lookup(memory).is_finite_state:
        raise Rejected(f"counting proves nothing about the memory {memory}")
    check_counting(machine, witness)
    explained = witness.explain(machine.alphabet)
    return Impossible(f"{_lack(memory, machine)} It needs the stack: {explained}.", witness)


def require_room(memory: str, machine: Machine) -> None:
    """Refuse a machine of a stronger class than ``memory`` takes. That needs no witness."""
    if not has_room(memory, machine):
        raise Impossible(_lack(memory, machine))


def _lack(memory: str, machine: Machine) -> str:
    able = [name for name in MEMORIES if has_room(name, machine)]
    name, device = _NEEDS[kind_of(machine)]
    return (
        f"the {lookup(memory).title} ({memory}) has no {device}, "
        f"so it does not take {name}. Use the memory {' or '.join(able)}."
    )


def require_comparable(net: Net, machine: Machine) -> None:
    """Refuse a network and a machine whose runs are not of one kind."""
    if not has_room(net.memory, machine):
        raise HardwireError(f"cannot compare the two: {_lack(net.memory, machine)}")
    if is_acceptor(net.output_labels):
        if isinstance(machine, Moore | Mealy):
            raise HardwireError(
                "cannot compare the two: the network accepts or rejects, and the machine gives "
                "outputs. Give an acceptor, or name the network's output_labels as the machine's."
            )
    elif isinstance(machine, DFA) and net.output_labels and not lookup(net.memory).predicts:
        raise HardwireError(
            f"cannot compare the two: the network's outputs are {listing(net.output_labels)}, and "
            "the machine accepts or rejects. An acceptor's output_labels are 'reject' and 'accept'."
        )
