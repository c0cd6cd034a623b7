"""Telling a file's format from its content. The extension only settles a tie."""

import re
from pathlib import Path

from hardwire.formats.table.grid import has_start_row
from hardwire.support.errors import HardwireError
from hardwire.support.files import reading

EXTENSIONS = {
    ".jff": "jflap",
    ".jflap": "jflap",
    ".dot": "dot",
    ".gv": "dot",
    ".att": "att",
    ".kiss2": "kiss2",
    ".kiss": "kiss2",
    ".yaml": "hardwire",
    ".yml": "hardwire",
    ".json": "hardwire",
    ".txt": None,
}

_BINARY = {
    rb"(?s)....\0\0\0\0\{": "a saved network. Open it with hardwire.load, or 'hardwire run'",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|%PDF": "a picture. Give the file that it was drawn from",
    rb"PK\x03\x04|\x1f\x8b": "an archive. Unpack it, and give the machine's own file",
    rb"\xd6\xfd\xb2\x7e": "OpenFst's binary form. Turn it into text with fstprint",
}
# The first line of each format that holds only automata on infinite words.
_ON_INFINITE_WORDS = {
    r"HOA:\s*+v\d": "a HOA file",
    r"never\s*+\w*+\s*+\{": "a never claim",
    r"D[RS]A v\d": "ltl2dstar's Rabin or Streett automaton",
    r"\d++ \d++[st]{0,2} *+\n(?:.*+\n)*? *+-1 *+(?:\n|$)": "an LBTT file's Büchi automaton",
}
_TABLES = (".csv", ".tsv", ".md", ".markdown")
_REMARKS = re.compile(r"(?:\s++|(?:[#;%]|//)[^\n]*+|/\*[\s\S]*?\*/)*+")
_TRIPLES = r"(?:\d[LR][A-Z]|---)"
# How a typical line of each format begins.
_LINES = {
    "kiss2": r"\.(?:[iopsr]|ilb|ob|start_kiss)(?:\s|$)|\S++ -- .* -> "
    r"|[-01]{2,}+\s++[^\s\d]\S*+\s++\S++\s++[-01]++$",
    "morphett": r"\S++\s++\S\s++\S\s++[lr*]\s++[^\s;]++\s*+(?:[!;]|$)",
    "bbchallenge": rf"(?!---$){_TRIPLES}(?:{_TRIPLES}|[_\s]|$)",
    "att": r"\d++[\s,;]++\d++[\s,;]++\S",
    "hardwire": r"(?:- )?[{\[]|[^#;:]++:(?:\s|$)",
}
_DOT = re.compile(
    r'(?im)^[ \t]*+(?:strict\s++)?(?:digraph|graph)\s*+(?:"[^"]*+"|[^\s:{]*+)[^:{]{0,200}\{'
)
_WORDS = re.compile(r'(?i)"?word"?[,;]|\{\s*+"word":')  # As CSV and JSON Lines are written.
_TABLE_HEADER = re.compile(r'(?i)[ |"]*+(?:states?|δ)[ "]*+[,;|\t]')
_KEY = re.compile(r"""(?m)(?:^[ ]*+|[{,]\s*+)["']?([a-z]++(?: [a-z]++)?)["']?\s*+:""")


def is_one_liner(text: str) -> bool:
    """Whether ``text`` is meant as a machine in bbchallenge's notation."""
    return (
        re.fullmatch(rf"(?i){_TRIPLES}(?:{_TRIPLES}|_)[-\w]*+(?:\s.*)?", text.strip()) is not None
    )


def infinite_words(what: str, advice: str = "") -> HardwireError:
    return HardwireError(
        f"this is {what}, which is an automaton on infinite words. A network is judged on finite "
        f"words. For a temporal formula on those (LTLf), give the DOT that ltlf2dfa writes.{advice}"
    )


def refuse_binary(path: Path) -> None:
    """Name what a folder or a file that is not text is."""
    with reading(path):
        if path.is_dir():
            raise HardwireError(f"{path}: this is a folder. Name a machine's file in it.")
        if not path.is_file():  # A pipe can be read only once.
            return
        with path.open("rb") as stream:
            head = stream.read(16)
    for signature, what in _BINARY.items():
        if re.match(signature, head):
            raise HardwireError(f"{path}: this is not a machine's file, but {what}.")


def recognise(text: str, suffix: str) -> str:
    """The format that the most lines resemble, so that a bad line gets its reader's message."""
    remarks = _REMARKS.match(text)
    head = text[remarks.end() if remarks else 0 :][:65_536]
    if not head:
        raise HardwireError("the file holds only comments. Add a machine.")
    if re.match(r"(?i)<eps(?:ilon)?>\s+0\s", head):
        raise HardwireError("this is OpenFst's table of symbols. Give the file with the arcs.")
    for pattern, what in _ON_INFINITE_WORDS.items():
        if re.match(pattern, head):
            raise infinite_words(what)
    may_be_markdown = suffix.lower() in _TABLES or head.startswith("<!--")
    if head.startswith("<") and not (may_be_markdown and _is_table(head)):
        return "jflap"
    if _DOT.match(head):
        return "dot"
    lines = [line.strip()[:200] for line in head.split("\n") if line.strip()][:200]
    _refuse_labelled_words(lines)
    by_name = "table" if suffix.lower() in _TABLES else EXTENSIONS.get(suffix.lower())
    votes = {
        name: sum(re.match(pattern, line, re.IGNORECASE) is not None for line in lines)
        for name, pattern in _LINES.items()
    }
    is_drawing = _DOT.search(head) and by_name != "table"
    if _is_table(head) and not is_drawing and 2 * votes["morphett"] < len(lines):
        return "table"
    if by_name == "table" and _TABLE_HEADER.match(lines[0]):
        return "table"
    if by_name != "att" and 2 * votes["morphett"] >= votes["att"]:
        votes["att"] = 0  # The rule '0 1 1 r 2' is a weighted arc too, but an unlikely one.
    best = max(votes, key=lambda name: (votes[name], name == by_name))
    if head.startswith(".") or any(re.match(r"\.[io]\s+\d", line) for line in lines):
        return "kiss2"
    if _DOT.search(head) and votes[best] < len(lines) / 2:
        return "dot"
    found = best if votes[best] else by_name
    if found is None:
        raise HardwireError(
            f"cannot tell the format from its first line, {lines[0][:60]!r}. hardwire reads "
            "JFLAP, DOT, AT&T, KISS2, transition tables, bbchallenge, Morphett, turingmachine.io, "
            "and its own YAML and JSON. If it is one of those, name it with format= (--format)."
        )
    return "tmio-yaml" if found == "hardwire" and _is_tmio(head) else found


def _is_table(head: str) -> bool:
    """Whether a row begins with an arrow, and no key shows that it is only text inside YAML."""
    if not has_start_row(head):
        return False
    return not any(key[1] in ("transitions", "moves", "start state") for key in _KEY.finditer(head))


def _is_tmio(head: str) -> bool:
    """The first telling key decides, since a later one may be the name of a state."""
    for key in _KEY.finditer(head):
        if key[1] in ("source code", "start state", "table"):
            return True
        if key[1] in ("kind", "transitions", "moves", "outputs"):
            break
    return False


def _refuse_labelled_words(lines: list[str]) -> None:
    """Abbadingo's ``label length symbol...`` could pass for AT&T arcs."""
    whole = lines[:-1] if len(lines) > 1 else lines  # The last line may have been cut short.
    header, *rows = (line.split() for line in whole)
    if _WORDS.match(lines[0]) or (
        len(header) == 2
        and len(rows) > 1
        and header[0].isdecimal()
        and int(header[0]) >= len(rows)
        and all(row[0] in ("0", "1", "-1") for row in rows)
        and all(row[1:2] == [str(len(row) - 2)] or len(row) > 40 for row in rows)
    ):
        raise HardwireError(
            "this holds labelled words, not a machine. Use it to score or train a "
            "network, through hardwire.Sample.read."
        )
