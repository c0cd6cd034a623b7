"""The one rule on labels: one that is not a plain name is understood, or gets a warning.

The rule says what a name looks like, so a spelling that nobody foresaw is warned of too. The
patterns in ``_LOOKS`` only choose the words of the warning.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from hardwire.formats.likely_mistakes import names_lambda
from hardwire.formats.options import Options, at, comma_items, option

_LOGIC = "&|~!^<>=¬∧∨⊕→↔⇒⇔≤≥≠"
_TEXT = rf"""(?:[^{_LOGIC}*()\[\]{{}}\\,;:"∪∈∉∖…]|::)++"""
_ARGUMENTS = r"\((?:[^()|&*]++|\([^()|&*]*+\))*+\)|\[\w++\]"
# Such as a, SYN+ACK(V,V,0), go left, ns::put, x[0], !ack, req? and </s>.
_NAME = re.compile(rf"!?(?:{_TEXT}(?:{_ARGUMENTS})?)++!?|</?\w++>")
# These use only the characters of names, but join several names.
_JOINED = re.compile(
    r"(?i)\.\.| \+ |^not[ (]|\w (?:and|x?or|push|pop)[ (]|^(?:and|x?or)\("
    r"|^(?:\S ?[-–] ?\S ?)++_?$|^-?\d++ ?[-–] ?\d++$"
)
_SINGLE_CHARACTERS = re.compile(r"\W*+\w(?:\W++\w)++\W*+")
_JOINER = re.compile(r"\w\W*?[-–+/\s]\W*+\w")

_SEPARATE = "If it stands for several symbols, give each a move of its own."
_GUARDS = f"If the labels are guards, give {option('labels', 'guards')}."
_LOOKS = (
    (
        r"(?s)[^,(]{1,40},[^,]{1,40}?(?:->|[→/|;])|.*\b(?:push|pop)\b",
        "a stack action",
        "For a pushdown automaton in DOT, write 'read, pop / push' and give "
        f"{option('kind', 'dpda')}.",
    ),
    (r".*(?:\.\.|…)|\W?(?:\S++ ?[-–] ?(?!>)\S|\S*?[-–](?!>)\S)", "a range", _SEPARATE),
    (r"(?s)[\[{\\Σ]|.*[∪∈∉∖]", "a class of symbols", _SEPARATE),
    (
        r"(?s)[(<][^,]*+,|[^:]++:|\w/\w$",
        "a pair",
        "For an input and an output, write a Mealy machine. For an acceptor, keep only the input.",
    ),
    (rf"(?is).*(?:[{_LOGIC}]|\b(?:and|x?or|not)\b)", "a formula", _GUARDS),
    (r"(?s).*[*+]", "a regular expression", _SEPARATE),
    (r"(?s).*[,;\s]", "a list", _SEPARATE),
)


def is_name(label: str) -> bool:
    """Whether ``label`` can be taken for one symbol without a second look."""
    if label == "Σ":
        return False
    if len(label) == 1 or label.isalnum() or names_lambda(label):
        return True
    if _JOINED.search(label) and label != "<->":
        return False
    if _SINGLE_CHARACTERS.fullmatch(label) and _JOINER.search(label[:100]):
        return False
    is_sign = re.search(r"[\w\s]", label) is None  # Such as == and ().
    return is_sign or _NAME.fullmatch(label) is not None


def doubt_structure(
    labels: Mapping[str, int],
    options: Options,
    listed: Iterable[str] = (),
    literally: str = "one symbol",
) -> None:
    """Warn of the first label that is no name, unless it is ``listed``. Each maps to its line."""
    if options.labels == "literal":
        return
    known = options.listed.union(listed)
    unlisted = [label for label in labels if label not in known]
    if guard := _one_of_guards(unlisted):
        options.doubt("structure", _message(guard, labels[guard], "a guard", _GUARDS, literally))
    for label in unlisted:
        if look := _look(label, options):
            options.doubt("structure", _message(label, labels[label], *look, literally))
            return


def _look(label: str, options: Options) -> tuple[str, str] | None:
    """What a label that is no name looks like, and the remedy."""
    if is_name(label):
        return None
    commas_are_settled = options.comma_labels is not None or "commas" in options.doubts
    if commas_are_settled and all(map(is_name, comma_items(label))):
        return None
    for pattern, look, remedy in _LOOKS:
        if re.match(pattern, label[:200]):
            return look, remedy
    return "more than a name", _SEPARATE


def _one_of_guards(labels: Collection[str]) -> str | None:
    """A label that passes for a name alone, if all of them together look like guards."""
    literals = set(labels) - {"true", "1"}
    negated = [label for label in labels if label.startswith("!") and label[1:] in literals]
    if negated and 2 * len(negated) == len(literals):  # Each name comes with its negation.
        return negated[0]
    if len(set(map(len, labels))) == 1 and not any(label.strip("01X-") for label in labels):
        patterns = [label for label in labels if "X" in label or "-" in label[1:]]
        if patterns and len(patterns[0]) > 1 and len(labels) > 1:
            return patterns[0]
    return None


def _message(label: str, line: int, look: str, remedy: str, literally: str) -> str:
    return (
        f"{at(line)}the label {label[:60]!r} looks like {look}, but is read as {literally}. "
        f"{remedy} If it is read rightly, list it in alphabet= (--alphabet), or give "
        f"{option('labels', 'literal')}."
    )
