"""Writing the folder, and reading it back."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from hardwire.export.folders import CONFIG, FILES, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS, tokenizer
from hardwire.export.folders.config import DTYPES, Config
from hardwire.export.folders.tensors import own_arrays, stock_tensors
from hardwire.export.importing.files import read_safetensors
from hardwire.networks.mamba import MambaNet
from hardwire.proofs.checker.domain import Domain
from hardwire.results import Verdict
from hardwire.storage.bundle import Bundle, require_network, wrap
from hardwire.support.errors import HardwireError, naming
from hardwire.support.files import PathLike, read_text, require_path
from hardwire.support.folders import replacing_folder

_TOKEN_LISTS = ("added_tokens.json", "special_tokens_map.json")
_OPENING_LOGIT = 16.0  # As in a compiled network, so that the empty word does not set the margin.


def write(network: Bundle, path: PathLike) -> Verdict | None:
    """The verdict is on the weights as they are read back from the files."""
    network = require_network(network)._as_proved()
    net = network._narrow
    if type(net) is not MambaNet:  # A subclass may have another equation.
        raise HardwireError(
            f"transformers cannot run this {net.memory} network. Compile with the memory 'mamba'."
        )
    if net.dtype not in DTYPES:
        raise HardwireError(
            f"transformers computes parts of a Mamba in float32, so no verdict in {net.dtype} "
            "would hold there. Compile it in float32."
        )
    config = Config.of(net)
    documents = {
        CONFIG: config.document(),
        TOKENIZER: tokenizer.document(net),
        TOKENIZER_CONFIG: tokenizer.SETTINGS,
    }
    with replacing_folder(path, FILES) as scratch:
        content = safetensors.numpy.save(stock_tensors(net, config), {"format": "pt"})
        (scratch / WEIGHTS).write_bytes(content)
        for name, document in documents.items():
            (scratch / name).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
        written: Bundle = wrap(read(scratch), invariant=network._invariant)
        if network.machine is None:
            return None
        return written._decide(network.machine, net.dtype, None, Domain(min_length=1)).verdict


def read(path: PathLike) -> MambaNet:
    folder = require_path(path)
    document = _document(folder / CONFIG)
    with naming(str(folder / CONFIG)):
        config = Config.read(document)
    if (folder / "adapter_config.json").exists():
        raise HardwireError(f"{folder}: transformers would add an adapter to it. Merge that first.")
    document = _document(folder / TOKENIZER)
    with naming(str(folder / TOKENIZER)):
        tokens = tokenizer.tokens_in(document, config.vocab_size)
        alphabet, labels = tokenizer.names_in(tokens)
    for name in (TOKENIZER_CONFIG, *(name for name in _TOKEN_LISTS if (folder / name).exists())):
        document = _document(folder / name)
        with naming(str(folder / name)):
            tokenizer.require_plain(document, lists_tokens=name in _TOKEN_LISTS)
    tensors = read_safetensors(folder / WEIGHTS)
    with naming(str(folder / WEIGHTS)):
        dtype = config.dtype or next((t.dtype.name for t in tensors.values()), DTYPES[0])
        if dtype not in DTYPES:
            raise HardwireError(f"it is in {dtype}. Save it in one of {', '.join(DTYPES)}.")
        arrays = own_arrays(tensors, config, len(alphabet), dtype)
    names = [
        f"{layer}: {part} {channel}"
        for layer in range(config.num_hidden_layers)
        for part in ("window", "state")
        for channel in range(len(arrays[f"skip_l{layer}"]))
    ]
    of_labels = tokens[len(alphabet) :]
    opening = [_OPENING_LOGIT * (token == config.opening) for token in of_labels]
    with naming(str(folder)):
        return MambaNet.from_arrays(
            arrays | {"h0": np.append(np.zeros(len(names)), opening)},
            alphabet=alphabet,
            output_labels=labels,
            unit_names=(*names, *(f"logit {token}" for token in of_labels)),
            dtype=dtype,
            norm_epsilon=config.epsilon,
            is_stock=True,
        )


def _document(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(file))
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise HardwireError(f"{file}: it is damaged: it holds no JSON object. Export it again.")
    return document
