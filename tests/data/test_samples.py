import csv
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from tests import corpus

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
    [*'=+-@#"[ \n\r,;εé?0\u212b\u0301\ud800\u2028', "=1+1", '["', "word", "null", "[null", "1E+10"]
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


@pytest.mark.parametrize("name", ["s.csv", "s.jsonl", "s.dat"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, name):
    hw.sample(hw.catalog.get("anbn"), 6, dead=name != "s.dat").save(tmp_path / name)
    text, chance, refused = (tmp_path / name).read_text(), random.Random(0), 0
    for _ in range(200):
        at = chance.randrange(len(text))
        try:
            read(tmp_path, text[:at] + chance.choice('"[]{},;\n 1-\0') + text[at + 1 :], name)
        except hw.HardwireError:
            refused += 1
    assert refused > 50
