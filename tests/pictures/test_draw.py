import json
from pathlib import Path

import pytest

import hardwire as hw
from hardwire.support import extras
from tests.pictures.looking import elements, needs_dot, texts

PARITY = hw.catalog.get("parity")


@pytest.fixture
def no_graphviz(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_without_graphviz_the_rest_is_drawn_with_how_to_get_it(no_graphviz):
    picture = hw.draw(hw.compile(PARITY))
    assert "W_rec" in texts(picture)
    assert "apt install graphviz" in picture.captions[1]
    assert "apt install graphviz" in PARITY._repr_mimebundle_()["text/plain"]


def test_without_graphviz_a_lone_diagram_is_refused(no_graphviz, hardwire_cli):
    result = hardwire_cli("show", "parity", "-o", "p.svg")
    assert (result.exit_code, Path("p.svg").exists()) == (2, False)
    assert "apt install graphviz" in result.stderr


def test_without_matplotlib_there_is_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(hw.HardwireError, match="plots"):
        hw.draw(PARITY)
    assert "plots" in PARITY._repr_mimebundle_()["text/plain"]


@needs_dot
def test_the_same_picture_is_the_same_bytes():
    one, two = (hw.draw(hw.compile(PARITY), "1") for _ in range(2))
    assert (one.svg(), one.png()) == (two.svg(), two.png())


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        ("parity.jff", {}, "use read or load"),
        (hw.Verdict(status="unknown", arithmetic="exact"), {}, "drawn on its machine"),
        (PARITY, {"word": "12"}, "'2' at position 1"),
        (PARITY, {"word": 101}, "not a word"),
        (PARITY, {"view": "wieghts"}, "Choose from"),
        (PARITY, {"view": "run"}, "needs a word"),
        (PARITY, {"view": "tape"}, "needs a Turing machine"),
        (PARITY, {"view": "weights", "word": "1"}, "word does nothing"),
        (PARITY, {"view": "weights", "units": [4]}, "no unit 4"),
        (PARITY, {"view": "weights", "units": []}, "empty"),
        (PARITY, {"around": "2"}, "the states are"),
        (PARITY, {"max_states": 0}, "1 or more"),
    ],
    ids=str,
)
def test_a_bad_request_is_refused_by_name(subject, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.draw(subject, **options)


@needs_dot
def test_show_draws_the_counterexample_against_another_machine(hardwire_cli):
    hardwire_cli("compile", "tomita4", "-o", "net")
    result = hardwire_cli("show", "net", "--against", "tomita3", "-o", "p.SVG", "--json")
    captions = json.loads(result.stdout)["captions"]
    assert captions[-2].endswith("Result: reject.")
    assert captions[-1] == "Network's run on “10”: accept"
    assert captions[-1] in [item.text for item in elements(Path("p.SVG").read_bytes())]


def test_show_takes_a_ctrn_s_file(hardwire_cli):
    Path("c.yaml").write_text("{w: [[0]], theta: 0, k: 1}")
    assert "Weights of the continuous" in hardwire_cli("show", "c.yaml", "-o", "p.png").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parity -o p.pdf", ".svg or .png"),
        ("parity --word 1", "Add -o"),
        ("parity --word 1 --why-not lrsi -o p.svg", "only one of"),
        ("parity --until 3 -o p.svg", "--memory ctrn"),
        ("m.svg -o m.svg", "also an input"),
    ],
)
def test_show_refuses_before_it_writes(hardwire_cli, arguments, message):
    Path("m.svg").write_text("kept")
    result = hardwire_cli("show", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("m.svg", "kept")]
