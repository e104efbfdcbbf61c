"""Builds whole programs: control flow, calls, memory, barriers and atomics around random expressions."""

import math
import random
from dataclasses import dataclass

import numpy as np
from opencl import ENABLE_HALF, INTEGERS, Array, Launch, Type

from . import detours, values
from .expressions import UINT, Expressions, Signature, Table, Variable, one_nan

PRELUDE = (
    ENABLE_HALF
    + """#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#undef NAN
#define NAN __builtin_nanf("")
#define RELAXED __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE
#define LINEAR(id, size) (uint)(id(0) + size(0) * (id(1) + size(1) * id(2)))
"""
    + detours.PRELUDE
)
SCALAR_ARGUMENTS = {"seed": UINT, "big": Type("ulong"), "small": Type("short"), "real": Type("float")}  # as in host.c
MAX_GROUP = 128
SHARED_BYTES = 1024  # at the start of the output, for atomics; then each work-item has a record of its own
KERNEL_COST = 70
ATOMICS = ["add", "sub", "and", "or", "xor", "min", "max"]


@dataclass
class Program:
    source: str
    launch: Launch
    builtins: set[Signature]
    record_bytes: int
    recurses: bool

    def place_of(self, byte: int) -> str:
        if byte < SHARED_BYTES:
            return f"out + {byte}"
        item, offset = divmod(byte - SHARED_BYTES, self.record_bytes)
        return f"mine + {offset} of work-item {item}"


class Generator(Expressions):
    """A statement's `together` says that a whole workgroup reaches it, so that it may hold barriers."""

    def __init__(self, seed: int):
        super().__init__(random.Random(seed))
        self.name = f"program{seed}"
        self.globals: list[str] = []
        self.locals: list[str] = []
        self.functions: list[Signature] = []
        self.in_kernel = False
        self.recurses = False
        self.record_bytes = 0
        self.shared = bytearray()

    def statements(self, count: int, together: bool, depth: int) -> None:
        simple = {
            self.assignment: 8,
            self.table_store: 3,
            self.packed_access: 1,
            self.half_register_access: 1,
            self.call: 2,
        }
        if self.in_kernel:
            simple |= {self.observation: 8, self.own_atomic: 2, self.global_atomic: 1, self.generic_access: 1}
            simple |= {self.exchange: 2, self.local_atomic: 1} if together else {}
        for _ in range(count):
            if depth > 0 and self.rng.random() < 0.25:
                self.rng.choice([self.branch, self.branch, self.loop, self.loop, self.switch])(together, depth - 1)
            else:
                self.rng.choices(list(simple), list(simple.values()))[0](together)

    def reserve(self, kind: Type, count: int = 1) -> str:
        """A pointer to new room in the work-item's record."""
        offset = -(-self.record_bytes // kind.size) * kind.size
        self.record_bytes = offset + kind.size * count
        return f"((global {kind} *)(mine + {offset}))"

    def record(self, kind: Type, name: str) -> None:
        if not self.in_kernel:
            first = name if kind.width == 1 else f"{name}.s{self.rng.randrange(kind.width)}"
            self.lines.append(f"digest = digest * 33 ^ as_{kind.scalar.unsigned}({one_nan(kind.scalar, first)});")
        elif kind.width == 3:  # a plain store may also write the padding
            self.lines += [f"*{self.reserve(kind.scalar)} = {one_nan(kind.scalar, f'{name}.{c}')};" for c in "xyz"]
        else:
            self.lines.append(f"*{self.reserve(kind)} = {one_nan(kind, name)};")

    def keep(self, kind: Type, text: str) -> None:
        self.record(kind, self.define(kind, text, uniform=False))

    def observation(self, together: bool) -> None:
        kind = self.some_type()
        self.record(kind, self.value(kind, uniform=self.rng.random() < 0.35))

    def assignment(self, together: bool) -> None:
        target = self.rng.choice([v for v in self.variables if v.mutable and (together or not v.uniform)])
        place, kind = target.name, target.type
        uniform = target.uniform or self.rng.random() < 0.5
        if kind.width > 1 and self.rng.random() < 0.3 and (not uniform or detours.allows_uniform_insertion(kind)):
            place, kind = f"{place}[{self.index(kind.width, uniform)}]", kind.scalar
        update = self.rng.choice(["", f"{place} + ", f"{place} - "]) + self.value(kind, target.uniform)
        self.lines.append(f"{place} = {detours.rounded(kind, update)};")

    def branch(self, together: bool, depth: int) -> None:
        uniform = self.rng.random() < 0.4
        for opening in [f"if {self.condition(uniform)}", "else"][: self.rng.randint(1, 2)]:
            with self.block(opening):
                self.statements(self.rng.randint(1, 2), together and uniform, depth)

    def loop(self, together: bool, depth: int) -> None:
        uniform, counter = self.rng.random() < 0.4, self.fresh("i")
        trips = self.define(UINT, self.index(self.rng.randint(3, 7), uniform), uniform)
        with self.block(f"for (uint {counter} = 0; {counter} <= {trips}; {counter}++)"):
            self.variables.append(Variable(counter, UINT, uniform))
            self.statements(1, together and uniform, depth)
            if self.rng.random() < 0.6:
                self.lines.append(f"if {self.condition(uniform)} {self.rng.choice(['break', 'continue'])};")
                self.statements(1, together and uniform, depth)

    def switch(self, together: bool, depth: int) -> None:
        uniform = self.rng.random() < 0.4
        labels = [f"case {number}:" for number in self.rng.sample(range(6), self.rng.randint(2, 3))]
        with self.block(f"switch ({self.index(6, uniform)})"):
            for label in [*labels, "default:"]:
                with self.block(label, self.rng.choice(["}", "} break;", "} break;"])):
                    self.statements(1, together and uniform, 0)

    def local_array(self, kind: Type, length: int) -> str:
        name = self.fresh("lds")
        self.locals.append(f"local {kind} {name}[{length}];")
        return name

    def add_table(self, space: str) -> None:
        kind, name = self.some_type(), self.fresh("table")
        if space == "constant":
            name, length = f"{self.name}_{name}", self.rng.randint(3, 20)
            items = ", ".join(values.literal(self.rng, kind) for _ in range(length))
            self.globals.append(f"constant {kind} {name}[] = {{{items}}};")
            self.tables.append(Table(name, kind, length, space, writable=False))
            return
        if space == "private":  # short ones stay in registers, long ones go to scratch
            length = self.rng.choice([4, 8, 12, 16, 32, 67]) if kind.width == 1 else self.rng.choice([3, 8, 35])
            self.lines.append(f"{kind} {name}[{length}];")
        elif space == "local":
            length = max(2, 32 // kind.size)
            self.lines.append(f"local {kind} *{name} = {self.local_array(kind, length * MAX_GROUP)} + lid * {length};")
        else:  # floats would leave their NaNs in the output, and vectors of three their padding
            kind, length = self.rng.choice(INTEGERS), 16
            self.lines.append(f"global {kind} *{name} = {self.reserve(kind, length)};")
        source = self.input_table(kind)
        self.lines.append(f"for (uint i = 0; i < {length}; i++) {name}[i] = {source.name}[id % 16 + i];")
        self.tables.append(Table(name, kind, length, space))

    def table_store(self, together: bool) -> None:
        tables = [table for table in self.tables if table.writable]
        if tables:
            table = self.rng.choice(tables)
            first, second = (f"{table.name}[{self.index(table.length, self.rng.random() < 0.4)}]" for _ in range(2))
            self.lines.append(f"{first} = {self.value(table.type, False, 1)};")
            self.keep(table.type, second)

    def table_of_bytes(self, at_least: int) -> Table:
        """One in which any bytes are defined."""
        tables = [t for t in self.tables if not t.type.is_float and t.type.width != 3]
        return self.rng.choice([*(t for t in tables if t.length * t.type.size >= at_least), self.input_table(UINT)])

    def half_register_access(self, together: bool) -> None:
        """Stores from the upper half of a register, and loads into either half."""
        pair, part, table = Type("short", 2), self.rng.choice(INTEGERS[:3]), self.table_of_bytes(8)
        name = self.define(pair, self.leaf(pair, False), False)
        first, second = (f"(({table.space} {part} *){table.name})[{self.index(4, False)}]" for _ in range(2))
        if table.writable:
            self.lines.append(f"{first} = {name}.y;")
        self.keep(pair, self.rng.choice([f"({pair})({name}.x, {second})", f"({pair})({second}, {name}.y)"]))

    def packed_access(self, together: bool) -> None:
        """Writes and reads a field at any byte of a table."""
        kind = Type(self.rng.choice(INTEGERS).base, self.rng.choice([1, 1, 2, 4]))
        table = self.table_of_bytes(kind.size + 1)
        offsets = [self.index(table.length * table.type.size - kind.size, self.rng.random() < 0.3) for _ in range(2)]
        first, second = (f"{kind}, {table.space}, ({table.space} char *){table.name} + {at}" for at in offsets)
        if table.writable:
            self.lines.append(f"WRITE_PACKED({first}, {self.value(kind, False, 1)})")
        self.keep(kind, f"READ_PACKED({second})")

    def generic_access(self, together: bool) -> None:
        """Swaps a value through a pointer whose address space differs between lanes."""
        tables = [table for table in self.tables if table.writable]
        if not tables:
            return
        first = self.rng.choice(tables)
        kind = first.type
        own = self.fresh("own")
        self.lines.append(f"{kind} {own} = {self.leaf(kind, False)};")
        others = [t.name for t in tables if t.type == kind and t != first]
        places = [f"{first.name}[{self.index(first.length, False)}]", f"{others[0]}[1]" if others else own]
        test, new, old = self.condition(False), self.value(kind, False, 1), self.define(kind, own, False)
        self.lines += [
            "#ifdef __GFX6__  // which has no flat addressing",
            f"if {test} " + " else ".join(f"{{ {old} = {place}; {place} = {new}; }}" for place in places),
            "#else",
            f"{{ volatile {kind} *p = {test} ? ({kind} *)&{places[0]} : ({kind} *)&{places[1]};",
            f"  {kind} was = *p; *p = {new}; {old} = was; }}",
            "#endif",
        ]
        self.record(kind, old)
        self.keep(kind, places[1])

    def exchange(self, together: bool) -> None:
        """Passes values between work-items through LDS."""
        kind = self.some_type()
        kind = kind if kind.size <= 8 or self.rng.random() < 0.5 else kind.scalar
        stride, gap = self.rng.choice([(2, 1), (1, MAX_GROUP)])
        cells, fence = self.local_array(kind, 2 * MAX_GROUP), "barrier(CLK_LOCAL_MEM_FENCE);"
        first, second = self.value(kind, False, 1), self.leaf(kind, False)
        self.lines += [fence, f"{cells}[lid * {stride}] = {first}; {cells}[lid * {stride} + {gap}] = {second};", fence]
        other = self.define(UINT, f"{self.index(997, self.rng.random() < 0.2)} % group_size * {stride}", False)
        self.keep(kind, f"{cells}[{other}] - {cells}[{other} + {gap}]")

    def atomic_update(self) -> tuple[Type, str, str, list[float]]:
        """A type, an operation, an operand and eight first values, such that the order of updates does not matter."""
        if self.rng.random() < 0.25:  # sums of small whole numbers are exact
            kind = Type(self.rng.choice(["float", "double"]))
            operand = f"({kind})((int)({self.index(200, False)}) * 2 - 99)"
            return kind, self.rng.choice(["add", "add", "min", "max"]), operand, [3.0] * 8
        kind = self.rng.choice(INTEGERS + INTEGERS[4:] * 3)
        operand = self.value(kind, self.rng.random() < 0.2, 1)
        return kind, self.rng.choice(ATOMICS), operand, [values.integer(self.rng, kind) for _ in range(8)]

    def global_atomic(self, together: bool) -> None:
        if len(self.shared) < SHARED_BYTES:
            kind, name, operand, first = self.atomic_update()
            name = detours.global_atomic(name, kind)
            cell = f"(global {kind} *)(out + {len(self.shared)}) + {self.index(8, self.rng.random() < 0.3)}"
            self.shared += np.array(first, kind.dtype).tobytes().ljust(64, b"\0")
            self.lines.append(f"__scoped_atomic_fetch_{name}({cell}, {operand}, RELAXED);")

    def local_atomic(self, together: bool) -> None:
        kind, name, operand, first = self.atomic_update()
        cells, fence = self.local_array(kind, 8), "barrier(CLK_LOCAL_MEM_FENCE);"
        self.lines += [
            fence,
            f"for (uint i = lid; i < 8; i += group_size) {cells}[i] = {values.spell(kind, first[0])};",
            fence,
            f"__scoped_atomic_fetch_{name}({cells} + {self.index(8, self.rng.random() < 0.3)}, {operand}, RELAXED);",
            fence,
        ]
        self.keep(kind, f"{cells}[lid % 8]")

    def own_atomic(self, together: bool) -> None:
        """On a cell that nobody else uses, the returned value is defined too."""
        kind = self.rng.choice(INTEGERS[4:])
        cell = f"({self.local_array(kind, MAX_GROUP)} + lid)" if self.rng.randrange(2) else self.reserve(kind)
        first, operand = self.leaf(kind, False), self.value(kind, False, 1)
        self.lines.append(f"*{cell} = {first};")
        names = ATOMICS if kind.is_signed else [*ATOMICS, "uinc", "udec"]
        calls = [f"__scoped_atomic_fetch_{name}({cell}, {operand}, RELAXED)" for name in names]
        calls.append(f"__scoped_atomic_exchange_n({cell}, {operand}, RELAXED)")
        calls.append(f"__sync_val_compare_and_swap({cell}, {first} ^ (id & 1), {operand})")
        self.keep(kind, self.rng.choice(calls))
        self.keep(kind, f"*{cell}")

    def call(self, together: bool) -> None:
        if not self.functions:
            return self.assignment(together)
        function = self.rng.choice(self.functions)
        callee = function.name
        if self.in_kernel and self.rng.random() < 0.3:
            callee = f"({self.condition(self.rng.random() < 0.3)} ? &{callee} : &{callee}_twin)"
        arguments = ", ".join(self.leaf(kind, False) for kind in function.parameters)
        self.keep(function.result, f"{callee}(in, id, seed, {self.index(4, False)}, {arguments})")

    def add_mutables(self, count: int) -> list[Variable]:
        for number in range(count):
            kind, uniform = self.some_type(), number > 0 and self.rng.random() < 0.4
            self.define(kind, self.leaf(kind, uniform), uniform, mutable=True)
        return [variable for variable in self.variables if variable.mutable]

    def add_function(self) -> None:
        """A function that is not inlined and may recurse, and a twin of the same type for indirect calls."""
        parameters = [Variable(self.fresh("p"), self.some_type(), False) for _ in range(self.rng.randint(1, 3))]
        name, result = f"{self.name}_{self.fresh('f')}", self.some_type()
        declared = ", ".join(f"{p.type} {p.name}" for p in parameters)
        common = "global const uchar *in, uint id, uint seed, uint depth"
        head = f"static __attribute__((noinline)) {result} %s({common}, {declared})"
        with self.block(head % name):
            self.variables += parameters
            self.lines.append("ulong digest = depth;")
            mutables = self.add_mutables(1)
            if self.rng.random() < 0.3:
                self.add_table("private")
            self.statements(2, together=False, depth=1)
            if self.rng.random() < 0.5:
                self.recurses = True
                with self.block("if (depth > 0)"):
                    arguments = ", ".join(self.leaf(p.type, False) for p in parameters)
                    self.keep(result, f"{name}(in, id + 1, seed, depth - 1, {arguments})")
            self.record(mutables[0].type, mutables[0].name)
            total = f"{self.value(result, False, 1)} + ({result})({result.scalar})(digest % 251)"
            self.lines.append(f"return {detours.rounded(result, total)};")
        with self.block(head % f"{name}_twin"):
            self.lines.append(f"return {values.literal(self.rng, result)};")
        self.functions.append(Signature(name, result, tuple(p.type for p in parameters)))

    def kernel_body(self) -> None:
        self.in_kernel = True
        self.variables += [Variable(name, kind, True) for name, kind in SCALAR_ARGUMENTS.items()]
        self.variables += [Variable("id", UINT, False), Variable("lid", UINT, False)]
        self.define(UINT, "LINEAR(get_group_id, get_num_groups) + group_size", uniform=True)
        for space in self.rng.sample(["private", "private", "local", "global"], self.rng.randint(1, 2)):
            self.add_table(space)
        mutables = self.add_mutables(3)
        while self.cost < KERNEL_COST:
            self.statements(1, together=True, depth=2)
        if self.rng.random() < 0.2:
            self.lines.append(f"if ({self.condition(False)} && id % 3 == 0) return;")
        for variable in mutables:
            self.record(variable.type, variable.name)

    def geometry(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        block = self.rng.choice([(64,), (128,), (100,), (37,), (16, 8), (9, 7), (4, 4, 4), (5, 3, 7)])
        whole = self.rng.random() < 0.4
        grid = [block[0] * 2, *block[1:]] if whole else [extent + self.rng.randint(1, extent) for extent in block]
        return tuple(grid), block

    def program(self, inputs: Array) -> Program:
        if self.rng.random() < 0.5:
            self.add_table("constant")
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2])):
            self.add_function()
        functions, self.lines, self.cost = self.lines, [], self.cost // 2
        self.kernel_body()
        record_bytes = -(-self.record_bytes // 64) * 64
        scalars = ", ".join(f"{kind} {name}" for name, kind in SCALAR_ARGUMENTS.items())
        start = [
            "uint id = LINEAR(get_global_id, get_global_size), lid = LINEAR(get_local_id, get_local_size);",
            "uint group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);",
            f"global uchar *mine = out + {SHARED_BYTES} + id * {record_bytes};",
        ]
        head = f"kernel void {self.name}(global uchar *restrict out, global const uchar *restrict in, {scalars}) {{"
        body = [f"  {line}" for line in self.locals + start + self.lines]
        grid, block = self.geometry()
        out = np.full(SHARED_BYTES + math.prod(grid) * record_bytes, 0xCD, np.uint8)
        out[: len(self.shared)] = self.shared
        numbers = [kind.dtype.type(values.number(self.rng, kind)) for kind in SCALAR_ARGUMENTS.values()]
        launch = Launch(self.name, grid, block, [out, inputs, *numbers], result=0)
        source = "\n".join([*self.globals, *functions, head, *body, "}\n"])
        return Program(source, launch, self.builtins, record_bytes, self.recurses)


def generate(seed: int) -> Program:
    return Generator(seed).program(values.input_buffer(random.Random(seed)))
