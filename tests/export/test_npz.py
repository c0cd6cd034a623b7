import json

import numpy as np
import pytest

import hardwire as hw
from hardwire.memories import MEMORIES
from tests.small_machines import sigmoid, words


def exported(net, folder, **options):
    hw.export.to_npz(net, folder / "net", **options)
    with np.load(folder / "net", allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(str(arrays.pop("info"))), arrays


def densified(arrays):
    for name in [key.removesuffix(".shape") for key in arrays if key.endswith(".shape")]:
        shape, indices, values = (arrays.pop(f"{name}.{k}") for k in ("shape", "indices", "values"))
        arrays[name] = np.zeros(shape, values.dtype)
        arrays[name][tuple(indices)] = values
    return arrays


@pytest.mark.parametrize("memory", MEMORIES)
def test_the_arrays_are_the_weights_whether_dense_or_sparse(memory, tmp_path):
    name = {"predictor": "reber", "cpa": "dyck2", "delta": "parity"}.get(memory, "ends-in-11")
    net = hw.compile(hw.catalog.get(name), memory, certify=False)
    for sparse in (False, True):
        info, arrays = exported(net, tmp_path, sparse=sparse)
        assert any("." in key for key in arrays) == sparse
        assert densified(arrays).keys() == net.weights().keys()
        for key, array in net.weights().items():
            np.testing.assert_array_equal(arrays[key], array, strict=True)
        assert (info["memory"], info["dtype"]) == (memory, net.dtype)
        assert (*info["alphabet"], *info["output_labels"]) == net.alphabet + net.output_labels


def test_a_stack_network_runs_from_its_archive_alone(tmp_path):
    machine = hw.catalog.get("marked-palindromes")
    info, arrays = exported(hw.compile(machine), tmp_path)
    reader, port = info["ports"]
    first, last = len(info["states"]), len(info["states"]) + len(info["endings"])

    def accepts(word):
        unread = [info["devices"][0]["symbols"].index(symbol) for symbol in word]
        h, stack = arrays["h0"], [0]
        while h[first:last].max() < 0.5:
            h = sigmoid(arrays["W"][:, :, [*unread, 0][0], stack[-1]] @ h[:last] + arrays["bias"])
            unread = unread[int(h[reader["forward"]] > 0.5) :]
            if h[port["forward"]] > 0.75:
                stack.append(port["symbol"] + h[port["write"] :][: port["writes"]].argmax())
            elif h[port["forward"]] < 0.25:
                stack.pop()
        return info["endings"][h[first:last].argmax()]["accept"]

    assert all(accepts(word) == machine.run(word).accept for word in words("abc", 5))


def test_only_bfloat16_is_widened_and_not_quietly(tmp_path):
    net = hw.compile(hw.catalog.get("parity"), bounds="tight")
    for sparse in (False, True):
        arrays = densified(exported(net.astype("float16"), tmp_path, sparse=sparse)[1])
        assert {array.dtype.name for array in arrays.values()} == {"float16"}
    with pytest.warns(hw.HardwireWarning, match="no bfloat16"):
        info, arrays = exported(net.astype("bfloat16"), tmp_path)
    assert (info["dtype"], arrays["W_rec"].dtype) == ("bfloat16", np.float32)
    assert (arrays["W_rec"] == net.weights()["W_rec"]).all()


def test_a_network_too_large_to_be_dense_is_written_only_as_sparse(tmp_path):
    net = hw.compile(hw.catalog.random_dfa(30_000), certify=False, bounds="tight")
    with pytest.raises(hw.HardwireError, match=r"HARDWIRE_MAX_DENSE.*sparse=True"):
        exported(net, tmp_path)
    for convert in (hw.export.to_torch, hw.export.to_stock_torch):
        with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_DENSE"):
            convert(net)
    assert not list(tmp_path.iterdir())
    assert exported(net, tmp_path, sparse=True)[1]["W_rec.shape"].tolist() == [net.units] * 2
