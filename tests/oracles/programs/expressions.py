"""Emits random expressions, one operation per line."""

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from opencl import FLOATS, INTEGERS, SCALARS, Type

from . import detours, operations, values

UINT = Type("uint")


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    uniform: bool  # the same in a whole workgroup
    mutable: bool = False


@dataclass(frozen=True)
class Table:
    """An array that is constant or that only this work-item uses."""

    name: str
    type: Type
    length: int
    space: str
    writable: bool = True


@dataclass(frozen=True, order=True)
class Signature:
    name: str
    result: Type
    parameters: tuple[Type, ...]


class Expressions:
    """A method that takes `uniform` then uses only uniform operands, which leads to scalar instructions."""

    def __init__(self, rng: random.Random):
        self.rng = rng
        self.lines: list[str] = []
        self.variables: list[Variable] = []
        self.tables: list[Table] = []
        self.builtins: set[Signature] = set()
        self.names = 0
        self.cost = 0  # operations so far, with each component of a vector counted
        self.palette = [self.any_type() for _ in range(3)] + [Type(rng.choice(["int", "uint"]))]

    def any_type(self) -> Type:
        base = self.rng.choice(SCALARS + FLOATS)
        widths = {8: [1, 1, 2, 4, 4, 8], 16: [1, 1, 1, 2, 2, 3, 4], 32: [1, 1, 1, 1, 2, 2, 3, 4], 64: [1, 1, 1, 1, 2]}
        return Type(base.base, self.rng.choice(widths[base.bits]))

    def some_type(self) -> Type:
        return self.rng.choice(self.palette)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def define(self, kind: Type, text: str, uniform: bool, mutable: bool = False) -> str:
        name = self.fresh("m" if mutable else "t")
        self.lines.append(f"{kind} {name} = {detours.rounded(kind, text)};")
        self.variables.append(Variable(name, kind, uniform, mutable))
        self.cost += kind.width
        return name

    @contextmanager
    def block(self, opening: str, closing: str = "}") -> Iterator[None]:
        variables, tables, start = len(self.variables), len(self.tables), len(self.lines)
        yield
        self.lines[start:] = [f"{opening} {{", *(f"  {line}" for line in self.lines[start:]), closing]
        del self.variables[variables:], self.tables[tables:]

    def builtin(self, name: str, result: Type, *arguments: tuple[Type, str]) -> str:
        self.builtins.add(Signature(name, result, tuple(kind for kind, _ in arguments)))
        texts = [f"({kind})({detours.argument(name, result, kind, text)})" for kind, text in arguments]
        return detours.call(name, result, ", ".join(texts))

    def value(self, kind: Type, uniform: bool, depth: int = 2) -> str:
        if depth <= 0:
            return self.leaf(kind, uniform)
        makers = {self.operation: 10, self.library_call: 4, self.conversion: 3, self.selection: 3, self.reshaping: 2}
        maker = self.rng.choices(list(makers), list(makers.values()))[0]
        return self.define(kind, maker(kind, uniform, depth), uniform)

    def operand(self, kind: Type, uniform: bool, depth: int) -> str:
        return self.value(kind, uniform or self.rng.random() < 0.1, depth - self.rng.randint(1, 2))

    def leaf(self, kind: Type, uniform: bool) -> str:
        known = [v.name for v in self.variables if v.type == kind and v.uniform == uniform]
        if len(known) > self.rng.randrange(3) and self.rng.random() < 0.85:
            return self.rng.choice(known)
        tables = [t for t in self.tables if t.type == kind and not (uniform and t.writable)]
        table = self.rng.choice([*tables, self.input_table(kind)])
        return self.define(kind, f"{table.name}[{self.index(table.length, uniform)}]", uniform)

    def input_table(self, kind: Type) -> Table:
        name = f"((global const {kind} *)(in + {values.region_offset(kind)}))"
        return Table(name, kind, values.REGION_BYTES // kind.size, "global", writable=False)

    def index(self, length: int, uniform: bool) -> str:
        known = [v.name for v in self.variables if v.type in INTEGERS and v.uniform == uniform]
        base = self.rng.choice([*known, "seed" if uniform else "id"])
        return f"((uint){base} + {'' if uniform else 'id + '}{self.rng.randrange(99)}) % {length}"

    def fill(self, template: str, kind: Type, uniform: bool, depth: int) -> str:
        rng = self.rng
        fields: dict[str, object] = {
            "T": kind,
            "U": kind.unsigned,
            "classes": rng.randrange(256) * 4 + rng.choice([0, 3]),
        }
        fields["round"] = detours.rounding(kind)
        for letter in "abcd":
            if f"{{{letter}}}" in template:
                constant = letter != "a" and rng.random() < 0.2
                fields[letter] = values.literal(rng, kind) if constant else self.operand(kind, uniform, depth)
        if kind.is_float:
            fields["below_one"] = values.spell(kind, 1 - float(np.finfo(kind.dtype).epsneg))
        else:
            low, high = sorted(values.integer(rng, kind) for _ in range(2))
            mask = (1 << rng.randrange(1, kind.bits)) - 1
            some_bytes = int.from_bytes(bytes(rng.choices([0, 255], k=8)), "little")
            numbers = {"low": low, "high": high, "min": kind.limits[0], "mask": mask, "bytes": some_bytes}
            fields |= {name: values.spell(kind, number) for name, number in numbers.items()}
            fields |= {"k": rng.randrange(kind.bits), "j": rng.randrange(kind.bits)}
        return template.format(**fields)

    def operation(self, kind: Type, uniform: bool, depth: int) -> str:
        templates = operations.FLOAT if kind.is_float else operations.INTEGER
        if kind in INTEGERS and kind.bits >= 32:
            templates = templates + operations.WIDE_INTEGER + operations.WORD_INTEGER * (kind.bits == 32)
        return self.fill(self.rng.choice(templates), kind, uniform, depth)

    def library_call(self, kind: Type, uniform: bool, depth: int) -> str:
        if kind.is_float:
            name = self.rng.choice([*operations.FLOAT_BUILTINS, "fma", "fma", "ldexp"])
            name = "fabs" if (name, kind.base) in detours.UNAVAILABLE else name
        else:
            name = self.rng.choice([*operations.INTEGER_BUILTINS, *operations.BUILTINS_OF_24_BITS] if kind.bits == 32
                                   else [*operations.INTEGER_BUILTINS])  # fmt: skip
        count = len(set(re.findall(r"\b[abc]\b", operations.BUILTINS[name])))
        types = [kind, Type("int", kind.width)] if name == "ldexp" else [kind] * count
        if name == "fma" and kind.base == "float" and self.rng.random() < 0.4:
            return self.mixed_fma(kind, uniform, depth)
        texts = [self.operand(each, uniform, depth) for each in types]
        if name in operations.BUILTINS_OF_24_BITS:
            texts[:2] = [f"{text} >> 8" for text in texts[:2]]
        if name == "ldexp":
            texts[1] += f" % {self.rng.choice([8, np.finfo(kind.dtype).maxexp * 2])}"
        result = kind.unsigned if name.startswith("abs") else kind
        return f"as_{kind}({self.builtin(name, result, *zip(types, texts, strict=True))})"

    def mixed_fma(self, kind: Type, uniform: bool, depth: int) -> str:
        halves = [self.operand(Type("half", kind.width), uniform, depth) for _ in range(2)]
        texts = [*(cast(kind, half) for half in halves), self.operand(kind, uniform, depth)]
        return self.builtin("fma", kind, *((kind, text) for text in texts))

    def conversion(self, kind: Type, uniform: bool, depth: int) -> str:
        if kind.base == "half" and self.rng.random() < 0.25:
            return cast(kind, self.mixed_fma(Type("float", kind.width), uniform, depth))
        if kind.is_float and self.rng.random() < 0.15:
            word = Type("uint", kind.width)
            return cast(kind, f"({self.operand(word, uniform, depth)} >> {8 * self.rng.randrange(4)} & ({word})255)")
        source = Type(self.rng.choice([self.some_type(), self.rng.choice(SCALARS)]).base, kind.width)
        text = self.operand(source, uniform, depth)
        by_library = self.rng.random() < 0.5
        saturate = by_library and not kind.is_float and self.rng.random() < 0.6
        if source.is_float and not kind.is_float and not saturate:
            text = self.within_range(source, text, kind)
        if not by_library:
            return cast(kind, text)
        rounding = self.rng.choice(["", *operations.ROUNDINGS]) if source.is_float or kind.is_float else ""
        return self.builtin(f"convert_{kind}{'_sat' * saturate}{rounding}", kind, (source, text))

    def within_range(self, source: Type, name: str, kind: Type) -> str:
        limit = values.spell(source, min(kind.limits[1] * 0.99, float(np.finfo(source.dtype).max)))
        size = f"__builtin_elementwise_abs({name})"
        return f"({size} < {limit} ? {name if kind.is_signed else size} : ({source})1)"

    def test(self, kind: Type, uniform: bool, depth: int) -> str:
        templates = operations.FLOAT_TESTS if kind.is_float else operations.INTEGER_TESTS
        if kind in FLOATS:
            templates = templates + operations.SCALAR_FLOAT_TESTS
        return f"({self.fill(self.rng.choice(templates), kind, uniform, depth)})"

    def condition(self, uniform: bool, depth: int = 1) -> str:
        first = self.test(self.some_type().scalar, uniform, depth)
        if self.rng.random() < 0.7:
            return first
        joint = self.rng.choice(["&&", "||", "!=", "==", "&& !", "|| !"])
        return f"({first} {joint} {self.test(self.some_type().scalar, uniform or self.rng.random() < 0.3, depth)})"

    def selection(self, kind: Type, uniform: bool, depth: int) -> str:
        test = self.test(kind, uniform, depth) if self.rng.random() < 0.5 else self.condition(uniform, depth)
        return self.fill(test + " ? {a} : {b}", kind, uniform, depth)

    def reshaping(self, kind: Type, uniform: bool, depth: int) -> str:
        """Takes vectors apart, puts them together, or reads bits as another type."""
        if kind.width != 3 and self.rng.random() < 0.4:
            shapes = [Type(base.base, width) for base in SCALARS for width in (1, 2, 4, 8)]
            source = self.rng.choice([shape for shape in shapes if shape.size == kind.size])
            bits = f"as_{kind}({one_nan(source, self.operand(source, uniform, depth))})"
            return one_nan(kind, bits)
        if kind.width > 1 and self.rng.random() < 0.4:
            return f"({kind})({', '.join(self.operand(kind.scalar, uniform, 1) for _ in range(kind.width))})"
        source = Type(kind.base, self.rng.choice([2, 4, max(kind.width, 2)]))
        vector = self.operand(source, uniform, depth)
        if kind.width == 1 and self.rng.random() < 0.5:
            return f"{vector}[{self.index(source.width, uniform or self.rng.random() < 0.5)}]"
        return f"{vector}.s{''.join(str(self.rng.randrange(source.width)) for _ in range(kind.width))}"


def cast(kind: Type, text: str) -> str:
    return f"({kind}){text}" if kind.width == 1 else f"__builtin_convertvector({text}, {kind})"


def one_nan(kind: Type, text: str) -> str:
    """The sign and payload of a NaN are unspecified, so they are replaced wherever they could be seen."""
    return f"({text} == {text} ? {text} : ({kind})({kind.scalar})NAN)" if kind.is_float else text
