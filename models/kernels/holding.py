"""What a `Held` tuple is to Numba: the same tuple, which is read from Python only the first time."""

from typing import Any

from llvmlite import ir
from numba import typeof, types
from numba.core import boxing, cgutils
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from wordwell.models.kernels.jit import Held


class HeldType(types.NamedTuple):  # type: ignore[misc]
    def __init__(self, fields: tuple[Any, ...], cls: type) -> None:
        super().__init__(fields, cls)
        self.name: str = f"Held{self.name}"


def _type_of(held: Held[Any], _: Any) -> HeldType:
    return HeldType(tuple(map(typeof, held.value)), type(held.value))


def _unbox(kind: HeldType, held: Any, c: Any) -> Any:
    """The first word of its memory says whether the rest has been filled. The interpreter's lock guards that."""
    b, word = c.builder, ir.IntType(64)
    is_filled = b.bitcast(c.pyapi.long_as_voidptr(held), word.as_pointer())
    memory = b.bitcast(b.gep(is_filled, [word(1)]), c.context.get_value_type(kind).as_pointer())
    with cgutils.if_unlikely(b, cgutils.is_null(b, b.load(is_filled))):
        value = c.pyapi.object_getattr_string(held, "value")
        native = boxing.unbox_tuple(kind, value, c)
        c.pyapi.decref(value)
        b.store(native.value, memory)
        b.store(b.zext(b.not_(native.is_error), word), is_filled)
    return NativeValue(b.load(memory), is_error=cgutils.is_null(b, b.load(is_filled)))


typeof_impl.register(Held)(_type_of)
register_model(HeldType)(models.TupleModel)
unbox(HeldType)(_unbox)
