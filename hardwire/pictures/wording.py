"""Users' names and words, made short and visible enough for a picture."""

from collections.abc import Sequence

from hardwire.results import Run, verdict_name
from hardwire.support.text import counted, plain
from hardwire.words import spell


def short(name: str, most: int = 32) -> str:
    """``name`` on one line. A long one loses its middle, since names often differ at the end."""
    if len(name) > 2 * most:
        name = name[:most] + name[-most:]
    text = plain(name if name.strip(" ") else name.replace(" ", "␣"))
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[-(most // 3) + 1 :]}"


def quoted(word: Sequence[str], alphabet: Sequence[str]) -> str:
    if not word:
        return "the empty word"
    if len(word) > 40:
        return f"a word of {len(word):,} symbols"
    return f"“{short(spell(word, alphabet), 90)}”"


def outcome(run: Run) -> str:
    """How a run ended."""
    if run.stuck_at is not None:
        return f"stuck after {counted(run.stuck_at, 'symbol')}"
    if run.outputs is not None:
        return f"last output {short(run.outputs[-1])}" if run.outputs else "no output"
    if run.halts is False:
        return f"still running after {counted(run.steps or 0, 'move')}"
    verdict = verdict_name(run)
    return verdict if run.steps is None else f"{verdict} after {counted(run.steps, 'move')}"
