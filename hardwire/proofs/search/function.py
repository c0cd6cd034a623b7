"""Looking for a word on which a function fails, with nothing to go by but the machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, product
from random import Random

from hardwire.automata.finite import DFA
from hardwire.automata.pushdown import DPDA
from hardwire.data.sampling.samples import sample
from hardwire.networks.function import FunctionNet
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.verdicts import Counterexample
from hardwire.simulation.function import ask
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError

Symbols = tuple[str, ...]

_EXHAUSTIVE = 4096  # Words.
_BATCH = 64
_SAMPLED = 32  # The length of the words that are drawn from a machine. Longer ones are pumped.
_GROWTHS = 6  # Doublings of a pumped word's length, after which it starts again.
_LONGEST_LOOP = 4


def counterexample(
    net: FunctionNet, machine: DFA | DPDA, budget: Budget, domain: Domain
) -> Counterexample:
    """The shortest words come first, and then typical and pumped ones until the time is up."""
    tried, longest, is_steady = 0, 0, True

    def first_wrong(words: Sequence[Symbols]) -> Symbols | None:
        nonlocal tried, longest, is_steady
        words = [word for word in words if domain.holds(word)]
        tried, longest = tried + len(words), max([longest, *map(len, words)])
        for word, answer in zip(words, ask(net, words).tolist(), strict=True):
            if answer != machine.run(word).accept:
                if ask(net, [word])[0] == answer:
                    return word
                is_steady = False
        return None

    with budget.search("testing", "words") as spend, suppress(OutOfBudget):
        short = islice(_shortest_first(net.alphabet, domain), _EXHAUSTIVE)
        while batch := list(islice(short, _BATCH)):
            if (word := first_wrong(batch)) is not None:
                return Counterexample(word, is_shortest=is_steady)
            spend(len(batch))
        for batch in _varied(machine, net.alphabet, domain):
            if (word := first_wrong(batch)) is not None:
                return Counterexample(_shrunk(word, first_wrong, budget))
            spend(len(batch))
    doubt = "" if is_steady else ". Some answers changed when a word was given alone"
    raise Rejected(
        f"a function is never certified, and this one was right on {tried:,} words of up to "
        f"{longest:,} symbols{doubt}. For more words, {budget.remedy}"
    )


def _shortest_first(alphabet: Symbols, domain: Domain) -> Iterator[Symbols]:
    for length in range(domain.min_length, domain.min_length + _SAMPLED + 1):
        yield from product(alphabet, repeat=length)


def _varied(machine: DFA | DPDA, alphabet: Symbols, domain: Domain) -> Iterator[list[Symbols]]:
    """For ever: words of either label, and those words with a loop or two repeated."""
    random = Random(0)
    for turn in count() if alphabet else ():
        words = [tuple(random.choices(alphabet, k=random.randrange(8))) for _ in range(_BATCH)]
        for source in (machine, domain.within):
            if source is not None:
                with suppress(HardwireError):  # It may have no words of some label.
                    words += _typical(source, turn)
        for begin in range(0, len(words), _BATCH):
            yield words[begin : begin + _BATCH]
        for growth in range(_GROWTHS):
            length = domain.min_length + (_SAMPLED << growth)
            if domain.max_length is not None:
                length = min(length, domain.max_length)
            chosen = random.choices(words, k=_BATCH)
            yield [_pumped(word, alphabet, length, random) for word in chosen]


def _typical(machine: DFA | DPDA, seed: int) -> list[Symbols]:
    drawn = sample(machine, 2 * _BATCH, max_length=_SAMPLED, near_misses=0.5, seed=seed)
    return [tuple(word) for word in drawn.words]


def _pumped(word: Symbols, alphabet: Symbols, length: int, random: Random) -> Symbols:
    """Two loops, repeated equally often, keep a pushdown automaton's counts in step."""
    places = sorted(random.choices(range(len(word) + 1), k=random.choice((1, 2))), reverse=True)
    loops = []
    for place in places:
        size = random.randint(1, _LONGEST_LOOP)
        own = word[place : place + size] if random.random() < 0.5 else ()
        loops.append(own or tuple(random.choices(alphabet, k=size)))
    most = max(length - len(word), 0) // sum(map(len, loops))
    times = random.randint(most // 2, most)
    for place, loop in zip(places, loops, strict=True):
        word = word[:place] + loop * times + word[place:]
    return word


def _shrunk(
    word: Symbols, first_wrong: Callable[[Sequence[Symbols]], Symbols | None], budget: Budget
) -> Symbols:
    """Cut ever smaller pieces out of ``word``, while it still fails and there is time."""
    size = 1 << len(word).bit_length()
    while size and budget.left:
        starts = range(0, len(word), max(size, -(-len(word) // _BATCH)))
        shorter = first_wrong([word[:start] + word[start + size :] for start in starts])
        if shorter is None:
            size //= 2
        else:
            word = shorter
    return word
