"""A small writer of ONNX graphs, with the int8 weights that keep models small."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnfold.extras import require

with require("semantic"):
    import onnx
    from onnx import helper, numpy_helper

_OPSET = 20
_IR_VERSION = 9
# Seven bits: on processors without VNNI, products of full int8 weights overflow.
PRODUCT_STEPS = 63

Signature = Mapping[str, tuple[type[np.generic], list[int | str]]]


def quantize(values: NDArray[Any], axis: int, steps: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """`values` as whole numbers and their scales, one scale for all that lies along `axis`."""
    scales = np.maximum(np.abs(values).max(axis=axis, keepdims=True).astype(np.float32) / steps, 1e-12)
    return np.rint(values / scales).astype(np.int8), scales


class Graph:
    """Collects nodes. A value is its name; anything else given as an operand becomes a constant."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="turnfold")

    def op(self, kind: str, *operands: str | ArrayLike, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, results: int, *operands: str | ArrayLike, **attributes: Any) -> list[str]:
        outputs = [f"{kind}_{len(self._graph.node)}_{n}" for n in range(results)]
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self._graph.node.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def floats(self, value: str | ArrayLike) -> str:
        return self.op("Cast", value, to=onnx.TensorProto.FLOAT)

    def rows(self, table: NDArray[Any], ids: str) -> str:
        """The rows of `table` at `ids`. Only those rows are ever widened from int8."""
        # In pieces, since a vocabulary's table runs to hundreds of megabytes.
        pieces = [quantize(table[start : start + 8192], axis=1) for start in range(0, len(table), 8192)]
        whole, scales = (self.op("Gather", np.concatenate(part), ids) for part in zip(*pieces, strict=True))
        return self.op("Mul", self.floats(whole), scales)

    def product(self, value: str, matrix: NDArray[Any]) -> str:
        """`value @ matrix`, in integers."""
        whole, scales = quantize(matrix, 0, PRODUCT_STEPS)
        levels, scale, zero = self.ops("DynamicQuantizeLinear", 3, value)
        sums = self.floats(self.op("MatMulInteger", levels, whole, zero))
        return self.op("Mul", sums, self.op("Mul", scale, scales[0]))

    def export(self, name: str, value: str) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))

    def serialize(self, inputs: Signature, outputs: Signature) -> bytes:
        for ports, signature in ((self._graph.input, inputs), (self._graph.output, outputs)):
            for name, (kind, shape) in signature.items():
                ports.append(
                    helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
                )
        model = helper.make_model(self._graph, ir_version=_IR_VERSION, opset_imports=[helper.make_opsetid("", _OPSET)])
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(
            numpy_helper.from_array(array.astype(np.float32) if array.dtype == np.float64 else array, name)
        )
        return name
