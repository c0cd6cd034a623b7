import numpy as np
import pytest

import hardwire as hw
from hardwire.encodings.request import Built
from hardwire.storage.bundle import bare, wrap
from hardwire.training.growth import enlarged
from hardwire.training.memories import trainable
from hardwire.training.starts import Chance

PARITY = hw.catalog.get("parity")


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi", "wit", "ciir", "cpa", "ctm"])
def test_a_grown_network_does_what_it_did_before(memory):
    machine = hw.catalog.get("anbn" if memory in ("cpa", "ctm") else "ends-in-11")
    before = hw.compile(machine, memory, bounds="tight" if memory[:2] == "sl" else None)
    addition, chance = trainable(memory).addition(bare(before)), Chance(np.random.default_rng(0))
    after = wrap(enlarged(Built(bare(before), before._recipe), addition, chance).net)
    words = hw.sample(machine, None, max_length=4)
    assert after.units == before.units + addition.count
    assert set(before.unit_names) < set(after.unit_names) or memory in ("wit", "ciir")
    assert after.accepts_many(words.words).tolist() == list(words.labels)


def test_cascade_correlation_leaves_its_old_units_alone():
    short = {"count": None, "max_length": 3, "epochs": 50}
    small = hw.train(PARITY, "rcc", max_units=1, **short).network
    training = hw.train(PARITY, "rcc", start=small, max_units=2, **short)
    old, new = small.weights(), training.network.weights()
    assert (small.units, training.network.units) == (1, 2)
    for name in ("W_in", "w_self", "bias"):
        assert np.array_equal(new[name][:1], old[name])


def test_the_constructive_network_grows_until_it_can_learn():
    training = hw.train(hw.catalog.get("mod4"), "constructive", units=2, count=128, batch_size=16)
    assert training.ending == "learned"
    assert training.curve[0].units == 2 < training.network.units
    picks = training.network.weights()["W_out"]
    assert np.count_nonzero(picks) == 2  # The output still has no layer.


def test_cascade_correlation_learns_tomita_4():
    assert hw.train(hw.catalog.get("tomita4"), "rcc").test_accuracy == 1


def test_cascade_correlation_fits_short_parity_words_and_fails_on_a_long_one():
    training = hw.train(PARITY, "rcc", count=None, max_length=4, epochs=400)
    assert training.ending == "learned"
    said = training.network.accepts_many(["01" * k for k in range(100)]).tolist()
    assert said[:3] == [True, False, True] and said != [True, False] * 50
