"""Binary encodings, in the user's names."""

from collections.abc import Mapping, Sequence

import numpy as np

from hardwire.analysis.findings import EncodingFinding, FarkasCertificate
from hardwire.automata.table import Table
from hardwire.networks.threshold import least_bits
from hardwire.proofs.checker.farkas import Refutations
from hardwire.proofs.search.binary_encoding import KINDS, Realised, search_all, search_one
from hardwire.support.arrays import Bools
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError, listing

_SHOWN = 24  # All the encodings of four states.


def read_codes(encoding: object, table: Table) -> Bools:
    """A user's ``{state: "0110"}`` as bits, (states, bits)."""
    if not isinstance(encoding, Mapping):
        raise HardwireError("encoding must map each state to its code, as in {'even': '0'}.")
    known = set(table.names)
    if len(known) < len(table.names):
        raise HardwireError(
            "two pairs of a state and an output have the same name, so an encoding cannot tell "
            "them apart. Rename the states that have a '/'."
        )
    if strangers := [state for state in encoding if state not in known]:
        raise HardwireError(
            f"the encoding names {listing(strangers)}, but the states are {listing(table.names)}."
        )
    if missing := [state for state in table.names if state not in encoding]:
        raise HardwireError(
            f"the encoding has no code for {listing(missing)}. Give one for each state of the "
            "complete Moore machine."
        )
    owners: dict[str, str] = {}
    for state in table.names:
        code = encoding[state]
        if isinstance(code, Sequence | np.ndarray) and not isinstance(code, str):
            code = "".join(str(int(bit)) if bit in (0, 1) else "?" for bit in code)
        if not isinstance(code, str) or not code or set(code) - {"0", "1"}:
            raise HardwireError(
                f"{state!r} has the code {encoding[state]!r}. Write it in 0s and 1s."
            )
        if code in owners:
            raise HardwireError(
                f"{owners[code]!r} and {state!r} both have the code {code}. Change one."
            )
        owners[code] = state
        first = next(iter(owners))
        if len(code) != len(first):
            raise HardwireError(f"the codes {first} and {code} differ in length. Pad the shorter.")
    return np.array([[bit == "1" for bit in code] for code in owners])


def encoding_findings(
    table: Table, codes: Bools | None, everything: bool, budget: Budget
) -> dict[str, EncodingFinding]:
    """For each kind of unit, the finding on ``codes``, or else on all the shortest codes."""
    bits = least_bits(len(table.delta)) if codes is None else codes.shape[1]
    findings = {}
    for done, kind in enumerate(KINDS):
        share = budget.share(1 / (len(KINDS) - done))
        try:
            if codes is None:
                answer = search_all(table, kind, share)
            else:
                answer = search_one(table, kind, codes, share)
        except OutOfBudget as error:
            findings[kind] = EncodingFinding(verdict="unknown", bits=bits, reason=str(error))
            continue
        if isinstance(answer, Realised):
            findings[kind] = EncodingFinding(
                verdict="possible",
                bits=bits,
                codes=_named(table, answer.codes),
                weights=tuple(map(tuple, answer.weights.tolist())),
            )
            continue
        shown = len(answer.codes) if everything else min(len(answer.codes), _SHOWN)
        findings[kind] = EncodingFinding(
            verdict="impossible",
            bits=bits,
            refuted=len(answer.codes),
            certificates=tuple(_certificate(table, answer, number) for number in range(shown)),
        )
    return findings


def _named(table: Table, codes: Bools) -> dict[str, str]:
    texts = ("".join("1" if bit else "0" for bit in code) for code in codes.tolist())
    return dict(zip(table.names, texts, strict=True))


def _certificate(table: Table, proof: Refutations, number: int) -> FarkasCertificate:
    moves = zip(proof.states[number], proof.letters[number], proof.multipliers[number], strict=True)
    return FarkasCertificate(
        codes=_named(table, proof.codes[number]),
        unit=int(proof.unit[number]),
        moves=tuple(
            (table.names[state], table.alphabet[letter], int(multiplier))
            for state, letter, multiplier in moves
            if multiplier  # The rows are padded with zeros.
        ),
    )
