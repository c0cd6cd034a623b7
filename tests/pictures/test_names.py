"""Names stay text."""

import html
import subprocess
from base64 import b64decode

import matplotlib
import pytest

import hardwire as hw
from hardwire.support.text import plain
from tests.pictures.looking import elements, needs_dot, texts

NAMES = ['a"b\\', "<b>x</b>", "[red]", "$x$", "$\\no$", "=1+1", "a\nb", "&lt;\x00", "_é\ud800"]
SHOWN = {plain(name) for name in NAMES}
RING = hw.DFA(
    {name: {name: NAMES[i - 1]} for i, name in enumerate(NAMES)}, start=NAMES[0], accepting=NAMES[1]
)


@needs_dot
def test_in_a_diagram_and_graphviz_never_sees_them(monkeypatch):
    sent, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: sent.append(k["input"]) or run(*a, **k))
    picture = hw.draw(RING)
    assert all(texts(picture).count(name) == 2 for name in SHOWN)
    assert sent and not any(part in dot for dot in sent for part in (b"red", b"$", b"<b>", b"1+1"))
    assert picture.png().startswith(b"\x89PNG")


@pytest.mark.parametrize("view", ["weights", "run"])
def test_in_a_grid(view):
    net = hw.compile(RING, "slsocc")
    word, units = (NAMES, None) if view == "run" else (None, NAMES[1:5])
    assert {plain(name) for name in units or NAMES} <= set(
        texts(hw.draw(net, word, view=view, units=units))
    )


def test_on_a_tape():
    machine = hw.TuringMachine([("$q$", None, None, "R", "$q$")], start="$q$")
    shown = texts(hw.draw(machine, ["$x$", "<b>", "a\nb"], view="tape", max_steps=2))
    assert {"$q$", "$x$", "<b>", "a\\nb"} <= set(shown)


def test_in_a_plot_even_if_the_user_has_turned_tex_on():
    names = ["$\\no$", "_hidden", "<b>"]
    ctrn = hw.CTRN(w=[[0] * 3] * 3, theta=0, k=1, unit_names=names)
    with matplotlib.rc_context({"text.usetex": True}):
        assert set(names) <= set(texts(hw.draw(ctrn.integrate([0, 1], method="rk4"))))
        assert matplotlib.rcParams["text.usetex"]


def test_in_a_notebook_s_html():
    verdict = hw.Verdict(status="refuted", arithmetic="exact", counterexample=("<b>x</b>",))
    net = hw.compile(hw.DFA({"<i>": {"<b>x</b>": "<i>"}}, start="<i>", accepting=[]), "slsocc")
    for subject in (verdict, net):
        page = subject._repr_mimebundle_()["text/html"]
        assert "<b>" not in page and "<b>x</b>" in html.unescape(page)
    svg = b64decode(page.partition("base64,")[2].partition('"')[0])
    assert "<i>" in [item.text for item in elements(svg)]


def test_a_long_name_keeps_both_its_ends():
    ctrn = hw.CTRN(w=[[0]], theta=0, k=1, unit_names=["first" + "x" * 10**6 + "last"])
    (name,) = {text for text in texts(hw.draw(ctrn)) if "…" in text}
    assert name.startswith("first") and name.endswith("last") and len(name) <= 32


def test_a_character_that_no_font_has_stays_in_svg_and_is_reported_for_png():
    picture = hw.draw(hw.CTRN(w=[[0]], theta=0, k=1, unit_names=["\U00013000"]))
    assert "\U00013000" in texts(picture)
    with pytest.warns(hw.HardwireWarning, match="as SVG"):
        picture.png()
