"""The pieces of an ONNX graph that do a network's arithmetic, as its certificate assumes it."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

from hardwire.networks.floats import accumulator, numpy_type, rounded
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, spans
from hardwire.support.errors import HardwireError

OPSET = 14  # The first in which every operator here takes float64.
_MOST_BYTES = 2**31 - 2**24  # A protobuf message ends at 2 GB, and the nodes need some of that.
_ALWAYS_DENSE = 1 << 18  # Entries up to which a matrix is one plain MatMul, however sparse.
_SPARSE_COST = 16  # A gathered weight takes about as long as this many dense ones.


@dataclass(slots=True)
class Graph:
    """Nodes in the order that they run. A value is known by its name.

    Constants go in the outermost graph, whose nodes are ``setup``.
    """

    dtype: str
    nodes: list[NodeProto] = field(default_factory=list)
    setup: list[NodeProto] = field(default_factory=list)
    constants: list[TensorProto] = field(default_factory=list)
    numbers: "count[int]" = field(default_factory=count)
    sizes: list[int] = field(default_factory=list)
    stored: dict[tuple[object, ...], str] = field(default_factory=dict)

    @property
    def value_type(self) -> int:
        """The type that sums are formed in. onnxruntime has no arithmetic in bfloat16."""
        wide = "float32" if self.dtype == "bfloat16" else self.dtype
        return int(helper.np_dtype_to_tensor_dtype(numpy_type(wide)))

    def inner(self) -> Self:
        """An empty graph that can use the values of this one."""
        return replace(self, nodes=[])

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{next(self.numbers)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def indices(self, values: ArrayLike) -> str:
        return self._store(np.asarray(values, dtype=np.int64), "indices")

    def weights(self, values: ArrayLike, title: str) -> str:
        """A constant, stored in the network's own format."""
        name = self._store(rounded(values, self.dtype), title)
        if self.dtype != "bfloat16":
            return name
        return replace(self, nodes=self.setup).op("Cast", name, to=self.value_type)

    def narrowed(self, value: str) -> str:
        """``value`` rounded to the network's format, if it is held in a wider one."""
        if self.dtype != "bfloat16":
            return value
        return self.op("Cast", self.op("Cast", value, to=TensorProto.BFLOAT16), to=self.value_type)

    def activate(self, activation: str, sums: str) -> str:
        if activation == "softplus":  # onnxruntime has no Softplus in float64.
            small = self.op("Exp", self.op("Neg", self.op("Abs", sums)))
            curve = self.op("Log", self.op("Add", small, self.weights(1, "one")))
            return self.narrowed(self.op("Add", self.op("Relu", sums), curve))
        if activation != "sigmoid":
            return self.narrowed(self.op(activation.title(), sums))
        # Some releases of onnxruntime have a Sigmoid that is not exactly 0 in its tail.
        total = self.op("Add", self.op("Exp", self.op("Neg", sums)), self.weights(1, "one"))
        return self.narrowed(self.op("Reciprocal", total))

    def normalize(self, value: str, epsilon: float) -> str:
        wide_type = accumulator(numpy_type(self.dtype))
        wide = self.op("Cast", value, to=helper.np_dtype_to_tensor_dtype(wide_type))
        mean = self.op("ReduceMean", self.op("Mul", wide, wide), axes=[1])
        total = self.op("Add", mean, self._store(np.array(epsilon, wide_type), "epsilon"))
        return self.op("Cast", self.op("Div", wide, self.op("Sqrt", total)), to=self.value_type)

    def columns(self, value: str, chosen: ArrayLike) -> str:
        return self.op("Gather", value, self.indices(chosen), axis=1)

    def product(self, matrix: Matrix, states: str, title: str) -> str:
        """The product with each row of ``states``, (batch, width)."""
        (height, width), lengths = matrix.shape, np.diff(matrix.first)
        if height * width <= max(_ALWAYS_DENSE, _SPARSE_COST * (len(matrix.values) + height)):
            self._require_room(height * width * matrix.values.itemsize)
            return self.op("MatMul", states, self.weights(matrix.dense(title).T, title))
        # Rows of about one length are padded with zeros to that length, and summed together.
        widths = 1 << np.ceil(np.log2(np.maximum(lengths, 1))).astype(np.int64)
        parts = []
        for size in np.unique(widths).tolist():
            rows = np.flatnonzero(widths == size)
            entries, used = spans(matrix.first, rows)[1], np.arange(size) < lengths[rows, None]
            sources, values = np.zeros(used.shape, dtype=np.int64), np.zeros(used.shape)
            sources[used], values[used] = matrix.columns[entries], matrix.values[entries]
            terms = self.op("Mul", self.columns(states, sources), self.weights(values, title))
            parts.append(self.op("ReduceSum", terms, self.indices([2]), keepdims=0))
        places = np.argsort(np.argsort(widths, kind="stable"))
        sums = self.columns(self.op("Concat", *parts, axis=1), places)
        if not matrix.fill:
            return sums
        filled = self.columns(states, np.arange(matrix.filled))
        fill = self.weights(np.full((matrix.filled, 1), matrix.fill), f"{title}_fill")
        return self.op("Add", sums, self.op("MatMul", filled, fill))

    def _store(self, array: Array, title: str) -> str:
        # An equation may use one array twice, as a window does that is fed its own output.
        key = array.dtype.name, array.shape, sha256(array.tobytes()).digest()
        if key in self.stored:
            return self.stored[key]
        self._require_room(array.nbytes)
        self.sizes.append(array.nbytes)
        name = self.stored[key] = f"{title}_{next(self.numbers)}"
        if array.dtype.name == "bfloat16":  # Older releases of onnx do not know numpy's.
            tensor = numpy_helper.from_array(array.view(np.uint16), name)
            tensor.data_type = TensorProto.BFLOAT16
        else:
            tensor = numpy_helper.from_array(array, name)
        self.constants.append(tensor)
        return name

    def _require_room(self, size: int) -> None:
        if size + sum(self.sizes) > _MOST_BYTES:
            raise HardwireError(
                "the weights need more than the 2 GB that an ONNX file can hold. Compile with "
                "tight bounds, or export the arrays as a sparse .npz."
            )
