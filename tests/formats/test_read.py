"""What holds for every reader: files as people save them, options, limits and damage."""

import os
import random
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import hardwire as hw
from hardwire.support import limits
from tests.formats.machine_files import SAMPLES, jflap

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

REMARKS = {
    "jff": "<!-- é -->",
    "jflap": "<!-- é -->",
    "dot": "// é",
    "md": "<!-- é -->",
    "txt": "# é",
}
MUTATIONS = int(os.environ.get("HARDWIRE_TEST_MUTATIONS", "100"))
SPLINTERS = [
    *"{}[]()<>\"'/\\|*&!~-_:;,.#=0 \t\n",
    "é",
    "²",
    "٣",
    "\u2028",
    "->",
    "9" * 5000,
    "1e999",
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_file_as_people_save_it_is_the_clean_file(read, sample):
    text = SAMPLES[sample]
    remark = "; é" if sample == "morphett.txt" else REMARKS.get(sample.split(".")[1], "# é")
    clean = read(text, sample)
    for changed in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
        ("\ufeff" + text).encode("utf-16-be"),
        "\n \n" + text.replace("\n", "  \n\n"),
        " " + text.replace("\n", "\n ").rstrip(),
        f"{remark}\n" + text.replace("\n", f"\n{remark}\n"),
    ):
        for name in (sample.upper(), "machine", "machine.att", "machine.yaml"):
            assert read(changed, name) == clean


@pytest.mark.parametrize(
    ("declared", "saved_as", "symbol"),
    [
        ("ISO-8859-1", "latin-1", "é"),
        ("windows-1251", "cp1251", "ж"),
        ("Shift_JIS", "shift_jis", "あ"),
        ("UTF-16", "utf-16", "é"),
        ("utf-16", "utf-8", "é"),  # As .NET writes XML through a string.
    ],
)
def test_xml_is_in_the_encoding_that_it_declares(read, declared, saved_as, symbol):
    text = f"<?xml version='1.0' encoding='{declared}'?>\n" + jflap("fa", ["read"], (0, 1, symbol))
    assert read(text.encode(saved_as)).alphabet == (symbol,)


@pytest.mark.parametrize("sign", "εϵɛƐℇє∈𝜀𝜖λΛ𝜆")
def test_a_look_alike_of_epsilon_reads_nothing_unless_the_alphabet_lists_it(read, sign):
    files = {
        f"kind: nfa\nstart: p\naccepting: q\ntransitions: {{p: {{{sign}: q}}}}": {},
        f"kind: dpda\nstart: p\naccepting: q\nmoves: [{{from: p, read: {sign}, to: q}}]": {},
        f'digraph {{ __start0 -> p; p -> q [label="{sign}"]; q [peripheries=2] }}': {"kind": "nfa"},
    }
    for text, options in files.items():
        assert read(text, **options).run("").accept
        machine = read(text, alphabet=[sign], **options)
        assert (machine.run("").accept, machine.run(sign).accept) == (False, True)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"# nothing\n", "only comments"),
        (b'\x10\0\0\0\0\0\0\0{"__metadata__"', "a saved network"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b"PK\x03\x04", "an archive"),
        ("0 1 a\n".encode("utf-16")[:-1], "not UTF-16"),
        ('<?xml version="1.0" encoding="ANSI"?><é/>'.encode("cp1252"), "unknown encoding 'ANSI'"),
        ("0 1 a\n".encode("utf-16-le"), "zero bytes"),
        ("0 1 a\n1 1 é\n".encode("latin-1"), "line 2 is not UTF-8"),
        (b"word,label\nab,1\n", "labelled words"),
        (b'{"word": "ab", "label": 1}\n', "labelled words"),
        (b"Dear reader\n", "cannot tell the format"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named_for_what_it_is(read, content, reason):
    with pytest.raises(hw.HardwireError, match=f"machine: .*{reason}"):
        read(content)


def test_a_source_that_is_no_file_is_refused(tmp_path):
    sources = {"folder": tmp_path, "No such file": tmp_path / "x", "not a path": "digraph {\n}"}
    for reason, source in (sources | {"too long": "x" * 5000}).items():
        with pytest.raises(hw.HardwireError, match=reason):
            hw.read(source)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_alphabet_can_be_widened_and_ordered_but_not_narrowed(read, sample):
    symbols = read(SAMPLES[sample]).alphabet
    wider = ("new", *reversed(symbols))
    assert read(SAMPLES[sample], alphabet=wider).alphabet == wider
    with pytest.raises(hw.HardwireError, match="lacks"):
        read(SAMPLES[sample], alphabet=["new"])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"accept_by": "both"}, "accept_by cannot be 'both'"),
        ({"accept_by": "empty_stack"}, "does not apply to a DFA"),
        ({"labels": "bits"}, "labels cannot be 'bits'"),
        ({"blank": "_"}, "does not apply to a DFA"),
        ({"kind": "mealy"}, "this is a DFA"),
        ({"format": "xml"}, "format cannot be 'xml'"),
        ({"format": "dot"}, "not valid DOT"),
        ({"alphabet": [0, 1]}, "not a string"),
        ({"initial_stack": 3}, "Give a string"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(read, options, reason):
    with pytest.raises(hw.HardwireError, match=reason):
        read(SAMPLES["fa.jff"], **options)


def mutated(text, generator):
    for _ in range(generator.randint(1, 3)):
        at, origin = (generator.randrange(len(text) + 1) for _ in range(2))
        piece = text[origin : origin + generator.randint(1, 40)]
        new = generator.choice(["", piece, piece[:1], generator.choice(SPLINTERS)])
        text = text[:at] + new + text[at + generator.choice([0, 1, 1, 2, 9]) :]
    return text


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, sample):
    generator, refusals = random.Random(sample), 0
    for _ in range(MUTATIONS):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", hw.HardwireWarning)
            try:
                read(mutated(SAMPLES[sample], generator), sample).run([], max_steps=20)
            except hw.HardwireError as error:
                assert sample in str(error)
                refusals += 1
    assert refusals


def mona(label):
    return f'digraph MONA_DFA {{ __start0 -> 1; 1 [peripheries=2]; 1 -> 1 [label="{label}"] }}'


def bombs():
    """Each file, and what its refusal must name."""
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
    group = "{" + " ".join(f"s{n}" for n in range(5000)) + "}"
    rows = "".join(f"{'-' * 16} s{n} s0 1\n" for n in range(2000))
    return [
        (f'<!DOCTYPE s [<!ENTITY e0 "a">{entities}]><structure>&e12;</structure>', "entity"),
        ('<!DOCTYPE s [<!ENTITY e SYSTEM "other.txt">]><structure>&e;</structure>', "entity"),
        ("a0: &a0 x\n" + aliases, "MAX_EXPANSION"),
        (f"digraph {{ {group} -> {group} }}", "MAX_EXPANSION"),
        (jflap("fa", ["read"], *[(0, 1, "[!-\ud7ff]")] * 999), "MAX_EXPANSION"),
        (".i 16\n.o 1\n" + rows, "MAX_TRANSITIONS"),
        ("<a>" * 10**6, "MAX_NESTING"),
        ("digraph " + "{" * 10**6, "MAX_NESTING"),
        ("kind: " + "[" * 10**6, "MAX_NESTING"),
        ('{"a":' * 10**6, "MAX_NESTING"),
        ('{"a":' * 200 + "1" + "}" * 200, "MAX_NESTING"),
        ("digraph {" + "a->" * 4_100_000, "MAX_ITEMS"),
        ("digraph {" + "".join(f"a->a[label={n}]" for n in range(270_000)), "MAX_SYMBOLS"),
        ("".join(f"0 0 a{n}\n" for n in range(300_000)) + "never reached", "MAX_SYMBOLS"),
        (mona(" & ".join(f"~p{n}" for n in range(99))), "MAX_SYMBOLS"),
        (mona("X\\n" * 99), "MAX_SYMBOLS"),
        (mona("~" * 10**5 + "a"), "MAX_NESTING"),
        (mona("~a" + "|a" * 10**6), "MAX_EXPANSION"),
        ("state" + ",a" * 10**4 + "\n->p,p\n" + "q,\n" * 10**4, "MAX_TRANSITIONS"),
        ("state\ta\n->p" + "\tp" * 4_100_000, "MAX_ITEMS"),
        ("0 0 a\n" * 4_100_000, "MAX_ITEMS"),
        (None, "MAX_FILE_BYTES"),
    ]


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
import hardwire as hw
for path in sys.argv[1:]:
    try:
        print(hw.read(path))
    except hw.HardwireError as error:
        print(ascii(str(error)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps on memory and time are Linux's")
def test_oversized_and_deeply_nested_input_is_refused_within_caps_on_memory_and_time(tmp_path):
    cases = bombs()
    paths = [tmp_path / str(number) for number in range(len(cases))]
    for path, (text, _) in zip(paths, cases, strict=True):
        path.write_text(text or "", encoding="utf-8")
        if text is None:
            os.truncate(path, 3 << 30)
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for message, (_, reason) in zip(done.stdout.splitlines(), cases, strict=True):
        assert reason in message


@pytest.mark.parametrize(
    ("limit", "sample"),
    [
        *[(limit, s) for limit in ("FILE_BYTES", "SYMBOLS", "STATES") for s in SAMPLES],
        *[("ITEMS", sample) for sample in SAMPLES if sample != "beaver.txt"],
        *[("NESTING", sample) for sample in ("fa.jff", "dfa.dot", "dfa.yaml", "mealy.json")],
        *[("TRANSITIONS", s) for s in ("guards.dot", "bits.dot", "table.csv", "regex.jff")],
        *[("EXPANSION", sample) for sample in ("fa.jff", "tm.jff", "dfa.yaml")],
        *[("TRANSITIONS", sample) for sample in ("dfa.att", "mealy.kiss2", "mealy.dot")],
        ("DOT_TOKENS", "dfa.dot"),
        ("SUBSETS", "fa.jff"),
        ("SUBSET_STEPS", "fa.jff"),
        ("TAPES", "tm.yaml"),
    ],
)
def test_the_variable_that_a_refusal_names_lifts_it(read, monkeypatch, limit, sample):
    variable, clean = getattr(limits, limit).variable, read(SAMPLES[sample])
    monkeypatch.setenv(variable, "0")
    with pytest.raises(hw.HardwireError, match=variable):
        read(SAMPLES[sample])
    monkeypatch.setenv(variable, "1e4")
    assert read(SAMPLES[sample]) == clean


@pytest.mark.parametrize("limit", [limits.ITEMS, limits.SAMPLE])
def test_a_file_of_words_has_limits_too(tmp_path, monkeypatch, limit):
    (tmp_path / "words").write_text("word,label\n" + "ab,1\n" * 9)
    monkeypatch.setenv(limit.variable, "5")
    with pytest.raises(hw.HardwireError, match=limit.variable):
        hw.Sample.read(tmp_path / "words")


def test_a_name_with_its_accent_encoded_in_two_ways_is_pointed_out(read):
    with pytest.warns(hw.HardwireWarning, match="line 2: .* accent encoded differently"):
        read(SAMPLES["dfa.dot"].replace("é", "e\u0301", 1))
    with pytest.raises(hw.HardwireError, match="accent encoded differently"):
        read(SAMPLES["tm.yaml"].replace("é", "e\u0301", 1))


def test_a_limit_can_be_raised(read, monkeypatch):
    text = "digraph {" + "{" * 150 + '__start0 -> a; a -> a [label="x/y"]' + "}" * 151
    monkeypatch.setenv("HARDWIRE_MAX_NESTING", "200")
    assert read(text).states == ("a",)


def test_reading_loads_only_the_parser_that_it_needs(tmp_path):
    (tmp_path / "m").write_text(SAMPLES["mealy.json"], encoding="utf-8")
    script = "import hardwire, sys; hardwire.read('m'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"lark", "yaml", "defusedxml", "scipy", "networkx"}.intersection(loaded.split())


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    rows = [f"| `{limit.variable}` | {limit.default:,} |" for limit in stated]
    assert [row for row in rows if row not in page] == []
