import csv
import random
import warnings
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from hardwire.support.text import LAMBDA_SIGNS
from tests import corpus

pytestmark = pytest.mark.filterwarnings("error::hardwire.HardwireWarning")

CLEAN = hw.Sample(["007", "", "70", "7"], [True, False, False, True])


def read(folder, content, name="words.csv", **options):
    (folder / name).write_bytes(content.encode())
    return hw.Sample.read(folder / name, **options)


@pytest.mark.parametrize("entry", corpus.entries("sample"), ids=corpus.name)
def test_corpus_samples_read_with_their_published_counts(entry):
    sample = hw.Sample.read(corpus.ROOT / entry["file"])
    counts = (len(sample), sample.labels.count(True), len(set(sample.words)))
    assert counts == tuple(entry["counts"][key] for key in ("lines", "positive", "distinct"))
    assert list(sample.alphabet) == entry["alphabet"]
    pairs = set(zip(sample.words, sample.labels, strict=True))
    assert all((tuple(case["word"]), case["accept"]) in pairs for case in entry["cases"])


@pytest.mark.parametrize(
    "content",
    [
        "word,label\n007,1\n,0\n70,0\n7,1\n",
        "\ufeffMy words;\r\n;\r\nWord;Label\r\n007;WAHR\r\n;FALSCH\r\n;\r\n70;FALSCH\r\n7;WAHR",
        'sep=;\n"label";"word";"note"\n"yes";"007";"a;b"\n"no";"";""\n"no";"70";\n"yes";"7";\n',
        "Words\nid\tstring\taccepted\n1\t0 0 7\tTRUE\n2\tε\tFALSE\n3\t70\tFALSE\n4\t7\tTRUE\n",
        '# made by hand\nword , label,,\n="007", 1.0,,\n# empty, so\n , 0.0,,\n70 ,0,,\n7,1,,\n\n',
        ",word,label\n0,\"['0', '0', '7']\",1\n1,[],0\n2,\"[7, 0]\",False\n3,\"('7',)\",True",
        "007,1\n,0\n70,0\n7,1\n",
        "# made by hand\n007,1\n,0\n70,0\n7,1\n",
        '{"word": "007", "label": 1}\n\n{"word": [], "label": false}\n'
        '{"Word": [7, 0], "Label": "no"}\n{"word": ["7"], "label": true, "id": 4}',
        "4 2\r\n1 3 0 0 7\r\n0 0\r\n\r\n# note\r\n0 2\t7  0 \r\n1 1 7",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    assert read(tmp_path, content, "WORDS.TXT") == CLEAN


def test_longer_symbols_are_told_by_the_other_words_or_by_the_alphabet(tmp_path):
    assert read(tmp_path, "word,label\nsyn ack,1\nsyn,0\n").words == (("syn", "ack"), ("syn",))
    assert read(tmp_path, "word,label\nsyn,0\n", alphabet=["syn", "ack"]).words == (("syn",),)
    assert read(tmp_path, "word,label\n[],1\n[[]],1\n").words[0] == ("[", "]")


PRINTED = hw.Sample(["011", "", "1"], [True, False, True])


@pytest.mark.parametrize(
    "cells",
    [
        ("[0 1 1]", "[]", "[1]"),
        ("[ 0  1\n  1]", "", "[1]"),
        ("[0. 1. 1.]", "[]", "[1.]"),
        ("[0.0, 1.0, 1.0]", "ε", "[1.0]"),
        ("['0' '1' '1']", "[]", "['1']"),
        ("[0,1,1]", "[]", "[1]"),
        ("(0, 1, 1)", "()", "(1,)"),
        ("c(0, 1, 1)", "c()", "c(1)"),
        ("array([0, 1, 1])", "array([], dtype=int64)", "array([1])"),
        ("tensor([0, 1, 1], device='cuda:0')", "tensor([])", "tensor([1])"),
        ("[np.int64(0), np.int64(1), np.int64(1)]", "[]", "[np.str_('1')]"),
        ('["0", "1", "1"]', "[]", '["1"]'),
        ("0, 1, 1", "", "1"),
        ("0; 1; 1", "λ", "1"),
    ],
)
@pytest.mark.parametrize("alphabet", [None, "01"])
def test_a_word_that_was_printed_as_a_list_is_its_items(tmp_path, cells, alphabet):
    with (tmp_path / "s.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("word", "label"), *zip(cells, (1, 0, 1), strict=True)])
    assert hw.Sample.read(tmp_path / "s.csv", alphabet=alphabet) == PRINTED


def test_whatever_numpy_prints_is_read_back(tmp_path):
    random = np.random.default_rng(0)
    words = [random.integers(0, 120, size) for size in (60, 0, 1, 5)]
    expected = tuple(tuple(map(str, word)) for word in words)
    for dtype, show in product((int, np.uint8, float, str), (str, repr, lambda a: str(list(a)))):
        rows = "".join(f'"{show(word.astype(dtype))}",1\n' for word in words)
        assert read(tmp_path, "word,label\n" + rows).words == expected


def test_printed_lists_are_read_in_json_lines_and_along_a_word_too(tmp_path):
    assert read(tmp_path, '{"word": "[0 1]", "label": 1}').words == (("0", "1"),)
    assert read(tmp_path, '{"word": "syn, ack", "label": 1}').words == (("syn", "ack"),)
    row = "ab,y,\"[None, 'x', 'y']\",[False False  True]"
    found = read(tmp_path, f"word,output,outputs,dead\n{row}\n")
    assert (found.outputs, found.dead) == (((None, "x", "y"),), ((False, False, True),))


@pytest.mark.parametrize(
    ("cells", "alphabet", "words"),
    [
        (["[]", "()"], None, ["[]", "()"]),
        (["(a b)", "(a (b))"], "()ab", ["(ab)", "(a(b))"]),
        (["[ 0 1 ]", "[ 1 ]"], None, ["[01]", "[1]"]),
        (["a , b", "a"], None, ["a,b", "a"]),
        (["a,b", ",a"], None, ["a,b", ",a"]),
        (["a,b", "a"], "ab,", ["a,b", "a"]),
        (["(0,1)", "(1,1)"], ["(0,1)", "(1,1)"], [["(0,1)"], ["(1,1)"]]),
        (["{a,b} {}", "{a,b}"], None, [["{a,b}", "{}"], ["{a,b}"]]),
    ],
)
def test_brackets_and_commas_can_be_symbols(tmp_path, cells, alphabet, words):
    content = "word,label\n" + "".join(f'"{cell}",1\n' for cell in cells)
    assert read(tmp_path, content, alphabet=alphabet).words == tuple(map(tuple, words))


@pytest.mark.parametrize(
    ("content", "message", "words"),
    [
        ('word,label\n"a,b",1\nb,0\n', "line 2: the ',' .* separate symbols", ["ab", "b"]),
        ("word,label\n10|01,1\n", "line 2: .* read by characters", ["10|01"]),
        ("word,label\n[0],1\n[],0\n", "line 2: the brackets", ["[0]", "[]"]),
        ("word,label\n['a'],1\nab,0\n", "line 2: .* looks like a list", ["['a']", "ab"]),
        ('word,label\n"get a, put",1\n', "'a,' is read as one symbol", [["get", "a,", "put"]]),
        ("cat\ndog\ntext\nbird\n", "line 3 is read as a word", ["cat", "dog", "text", "bird"]),
        ("#a\ninput\nb\n", "line 2 is read as a word", ["#a", "input", "b"]),
        ("My words\nword\nab\n", "line 1 is left out", ["ab"]),
        ("ab,1\nword,label\nzz,0\n", "line 1 is left out", ["zz"]),
        ("word,label\n#ab\nb,1\n", "line 2 begins with #", ["b"]),
        ("word,label\n#ab,maybe\nb,1\n", "line 2 begins with #", ["b"]),
        ("word,label\n# the rest,\nb,1\n", "line 2 begins with #", ["b"]),
        ("word\n# the rest\nb\n", "line 2 begins with #", ["b"]),
        ("2 2\n1 1 m/u\n0 1 n/v\n", "to FlexFringe it is 'm'", [["m/u"], ["n/v"]]),
    ],
)
def test_a_file_that_could_mean_something_else_gets_a_warning(tmp_path, content, message, words):
    with pytest.warns(hw.HardwireWarning, match=rf"words\.csv: .*{message}") as caught:
        assert read(tmp_path, content).words == tuple(map(tuple, words))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("cat\n#dog\n\nbird\n", ["cat", "#dog", "bird"]),
        ("#a\n#b\n", ["#a", "#b"]),
        ("word\ncat\ntext\n#dog\n", ["cat", "text", "#dog"]),
        ("# my words\nword\ncat\n", ["cat"]),
        ("cat,1\ntext,0\n#dog,1\n", ["cat", "text", "#dog"]),
        ("word,label\n#a,\n#,1\n# a b,\n#b,?\n", ["#a", "#", "#ab", "#b"]),
        ("word,output\n#a,\nb,y\n", ["#a", "b"]),
        ("id,word,label\n#1,a,\n#note,,\n#2,b,1\n", ["a", "b"]),
    ],
)
def test_no_word_is_lost_for_looking_like_a_header_or_a_comment(tmp_path, content, words):
    assert read(tmp_path, content).words == tuple(map(tuple, words))


def test_the_alphabet_settles_whether_a_row_is_a_comment(tmp_path):
    content = "word,label\n# ab,\nb,1\n"
    assert read(tmp_path, content, alphabet="ab").words == (("b",),)
    assert read(tmp_path, content, alphabet="ab#").words == (("#", "a", "b"), ("b",))


@pytest.mark.parametrize("sign", LAMBDA_SIGNS)
def test_a_look_alike_of_epsilon_is_the_empty_word_unless_it_is_a_letter(tmp_path, sign):
    content = f"word,label\n{sign},1\nab,0\n"
    assert read(tmp_path, content).words[0] == ()
    assert read(tmp_path, content, alphabet=["a", "b", sign]).words[0] == (sign,)
    assert read(tmp_path, content + f"a{sign},0\n").words[0] == (sign,)


def test_a_sample_may_be_in_utf_16(tmp_path):
    (tmp_path / "s.txt").write_text("word\tlabel\r\n007\t1\r\nε\t0\r\n70\t0\r\n7\t1", "utf-16")
    assert hw.Sample.read(tmp_path / "s.txt") == CLEAN


def test_flexfringe_s_attributes_and_data_are_no_part_of_a_word(tmp_path):
    expected = hw.Sample(["mn", "m", "n"], [True, False, True])
    assert read(tmp_path, "3 2\n1 2 m/u n/v\n0 1 m/v\n1 1 n/u\n") == expected
    declared = "3:d/id 2:ds/time\n1 2:7.0 m:0.5 n:1.5|x\n0 1:8.0 m:2.5\n1 1:9.0 n:0.5\n"
    assert read(tmp_path, declared) == expected
    assert read(tmp_path, "1 1\n1 1 m/u\n", alphabet="m").words == (("m",),)
    assert read(tmp_path, "1 1\n1 1 m/u\n", alphabet=["m/u"]).words == (("m/u",),)
    assert read(tmp_path, "1 2\n1 2 m/u stop\n").words == (("m/u", "stop"),)


def test_a_letter_and_its_accent_are_one_symbol(tmp_path):
    assert read(tmp_path, "word,label\ne\u03011,1E+00\n") == hw.Sample(["é1"], [True])


def test_abbadingo_may_leave_labels_unknown_or_out(tmp_path):
    assert read(tmp_path, "1 3\n-1 1 2\n") == hw.Sample(["2"], alphabet="012")
    assert read(tmp_path, "2 2\n2 1 0\n0\n") == hw.Sample(["10", ""])


def test_an_empty_line_of_flare_is_the_empty_word(tmp_path):
    (tmp_path / "labels.txt").write_bytes(b"0\r\n1\r\n1\r\n\r\n")
    assert read(tmp_path, "\nab c\n\n", "main.tok") == hw.Sample([[], ["ab", "c"], []], [0, 1, 1])
    with pytest.raises(hw.HardwireError, match=r"2 words, but .* 3 labels"):
        read(tmp_path, "\nab c\n", "main.tok")


@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.dat", "flare/main.tok"])
def test_every_format_reads_back_what_it_wrote(tmp_path, name):
    CLEAN.save(tmp_path / name)
    assert hw.Sample.read(tmp_path / name) == CLEAN


NASTY = st.sampled_from(
    [
        *'=+-@#"[]() \n\r,;εϵé?0\u212b\u0301\ud800\u2028',
        *("=1+1", '["', "word", "null", "[null", "1E+10", "[0", "1]", "[]", "a,", "a,b", "None"),
    ]
)


@given(st.data(), st.sampled_from(["csv", "jsonl"]), st.booleans())
def test_any_text_survives_and_no_cell_is_a_formula(tmp_path_factory, data, suffix, transducer):
    label = st.one_of(st.none(), st.one_of(NASTY, st.just("")) if transducer else st.booleans())
    words = data.draw(st.lists(st.lists(NASTY, max_size=3), min_size=1, max_size=4))
    outputs = [[data.draw(label) for _ in range(len(word) + 1)] for word in words]
    sample = hw.Sample(
        words,
        [row[-1] for row in outputs],
        outputs=outputs,
        dead=[[said is None for said in row] for row in outputs],
        actions=[["pop"] * len(word) for word in words],
        phases=range(1, len(words) + 1),
    )
    path = tmp_path_factory.getbasetemp() / f"nasty.{suffix}"
    sample.save(path)
    assert hw.Sample.read(path) == sample
    if suffix == "csv":
        rows = csv.reader(path.read_text(encoding="utf-8-sig").split("\n"))
        assert not any(cell.startswith(tuple("=+-@\t")) for row in rows for cell in row)


def test_a_formula_that_a_user_typed_stays_text(tmp_path):
    assert read(tmp_path, "word,label\n=1+1,1\n").words == (tuple("=1+1"),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no words"),
        ("word,label\nab,1\nba,maybe\n", "line 3: 'maybe' is not a label"),
        ("word,label\nab,1\nba,-1\n", "line 3: '-1' is not a label"),
        ("word,label\na,b,1\n", "line 2: the row has 3 cells"),
        ("word,label\nab\n", "line 2: the row has 1 cells"),
        ('word,label\n"ab,1\nba,0\n', "line 2: .* quotation"),
        ("word,label\n1.01E+11,1\n", "line 2: a spreadsheet"),
        ("word,label\n,1\n10.0,0\n", "line 3: .* turned into numbers"),
        ("word,label\nab,1\nepsilon,0\n", "line 3: 'epsilon' could be the empty word"),
        ("word,label\n,-\nab,1\n", "line 2: the label '-' could mean"),
        ("word,verdict\nab,1\n", "no column is called 'label'"),
        ("word,text,label\nab,ba,1\n", "two columns"),
        ("0,1\n1,0\n", "which column"),
        ("ab 1\nba 0\n", "which column"),
        ("label\n1\n0\n", "which column"),
        ("word,y\nab,1\n", "no column is called 'label'"),
        ("word,label\n[0 1 ... 1 0],1\n", "line 2: .* cut short"),
        ("word,label\n['a' '\\x'],1\n", "line 2: .* faulty escape"),
        ("word,label\nsyn ack,1\n007,0\n", "line 3: '007' could be one symbol"),
        ('[\n{"word": "a", "label": 1}\n]', "one JSON document"),
        ("word,label,dead\nab,1,0 0\n", "line 2: 'dead' must list 3"),
        ('{"word": 7, "label": 1}', "line 1: 7 is not a word"),
        ('{"word": "a", "label": 1, "label": 0}', "given twice"),
        ('{"word": "a", "verdict": 1}', "'verdict'"),
        ('{"word": "a", "label": 1}\n{"word": "b"', "line 2: .* not valid JSON"),
        ("3 2\n1 1 0\n", "promises 3 words, but there are 1"),
        ("1 2\n1 3 0 0\n", "line 2"),
        ("1 99999999999\n1 1 0\n", "HARDWIRE_MAX_SYMBOLS"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(hw.HardwireError, match=rf"words\.csv: .*{message}"):
        read(tmp_path, content)


def test_a_format_that_would_lose_something_leaves_the_old_file(tmp_path):
    (tmp_path / "s.dat").write_text("old")
    for sample in (hw.Sample(["a b"]), hw.Sample(["a"], ["y"]), hw.Sample(["a"], dead=[[0, 0]])):
        with pytest.raises(hw.HardwireError, match="cannot hold"):
            sample.save(tmp_path / "s.dat")
    assert (tmp_path / "s.dat").read_text() == "old"


WHOLE = [
    "word,label,dead\na b,1,0 0 0\nb,0,0 1\n,1,0\n",
    '{"word": ["a", "b"], "label": true}\n{"word": "b", "label": 0, "phase": 1}\n',
    "word;label\n[0 1 1];1\narray([1, 0], dtype=int8);0\n['a\\n' 'b'];1\n# note\n",
    'Title\nword,label\n"a, b",1\n#b,\nϵ,0\n',
    "cat\n#dog\ntext\nbird\n",
    "3:d/id 2\n1 2:1.0 m/u n:0.5\n0 1 m/v\n-1 0\n",
]
PIECES = [*"\"'[](){},;|:/#\\\n\r\t 1-.\0ε", "", "...", "word", "9" * 5000]


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(PIECES) + text[at + chance.randint(0, 2) :]
    return text


@pytest.mark.parametrize("count", [150, pytest.param(10_000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("text", WHOLE)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, text, count):
    chance, refused = random.Random(0), 0
    for number in range(count):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", hw.HardwireWarning)
            try:
                read(tmp_path, mutated(text, chance), alphabet=None if number % 3 else "01abmn")
            except hw.HardwireError as error:
                assert "words.csv" in str(error)
                refused += 1
    assert 0 < refused < count


def test_a_damaged_flare_folder_is_read_or_refused_but_never_crashes(tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(100):
        (tmp_path / "labels.txt").write_text(mutated("1\n0\n1\n", chance), encoding="utf-8")
        try:
            read(tmp_path, mutated("a b\n\nb\n", chance), "main.tok")
        except hw.HardwireError:
            refused += 1
    assert 0 < refused < 100


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.csv", "word,label\n[0 1 1 0 1 1 0],1\n"),
        ("s.jsonl", '{"word": [0, 1, 1, 0, 1, 1], "label": 1}'),
        ("s.dat", "1 2\n1 6 0 1 1 0 1 1\n"),
        ("s.txt", "011\n011\n"),
        ("main.tok", "0 1 1 0 1 1\n"),
    ],
)
def test_every_format_keeps_to_the_limit_on_symbols(tmp_path, monkeypatch, name, content):
    (tmp_path / "labels.txt").write_text("1\n")
    monkeypatch.setenv("HARDWIRE_MAX_SAMPLE", "5")
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_SAMPLE"):
        read(tmp_path, content, name)


def test_a_folder_that_is_no_sample_says_what_it_lacks(tmp_path):
    with pytest.raises(hw.HardwireError, match=r"this folder has no main\.tok"):
        hw.Sample.read(tmp_path)
