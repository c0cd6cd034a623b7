import numpy as np
import pytest

import hardwire as hw
from tests.small_machines import rebuilt

MACHINE = hw.catalog.random_mealy(4, 3, seed=2)


@pytest.mark.parametrize("memory", ["slfocc", "slsocc"])
def test_the_disguise_is_dense_and_certified_and_the_key_tells_the_truth(memory):
    net = hw.compile(MACHINE, memory, bounds="tight")
    network, key = hw.disguise(net, decoys=3)
    weights = network.weights()
    assert hw.verify(rebuilt(network, weights), key.machine)
    assert all(array.all() for name, array in weights.items() if name != "h0")
    assert not set(network.unit_names) & set(net.unit_names)
    real = [unit for unit, origin in enumerate(key.origins) if origin is not None]
    origins = [key.origins[unit] for unit in real]
    assert network.units == net.units + 3 and origins != sorted(origins) == list(range(net.units))
    assert [key.meanings[unit] for unit in real] == [net.unit_names[unit] for unit in origins]
    word = np.random.default_rng(0).choice(MACHINE.alphabet, 200).tolist()
    on = network.trace(word).values > 0.5
    assert (on[:, real] == (net.trace(word).values > 0.5)[:, origins]).all()
    assert np.delete(on, real, axis=1).std(axis=0).any()
    with pytest.raises(hw.NotCertified, match="Lower the noise"):
        hw.disguise(net, decoys=3, noise=1.1 * key.noise)


@pytest.mark.filterwarnings("error")
def test_a_machine_becomes_a_seeded_disguise_that_stock_torch_runs_as_it_is():
    first, again, other = (hw.disguise(MACHINE, noise=0.01, seed=s).network for s in (1, 1, 2))
    rnn, _ = hw.export.to_stock_torch(first)
    assert (rnn.weight_hh_l0.detach().numpy() == again.weights()["W_rec"]).all()
    assert (first.weights()["W_rec"] != other.weights()["W_rec"]).all()


def test_what_has_no_answer_key_is_refused():
    with pytest.raises(hw.NotCertified, match="answer key"):
        hw.disguise(hw.hint(MACHINE))
    with pytest.raises(hw.HardwireError, match="slfocc or slsocc"):
        hw.disguise(hw.compile(hw.catalog.get("anbn")))
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_WEIGHTS"):
        hw.disguise(MACHINE, decoys=10**6)
