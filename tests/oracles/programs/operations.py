"""The operations that programs are made of. All are defined for every input, given that signed integers wrap.

In a template, {a} to {d} are operands of type {T}, and {U} is its unsigned twin. {k} and {j} are bit positions,
{mask} has low bits set, and {low} <= {high} are constants. {round} marks a float result that another operation uses.
Many templates are idioms that clang turns into one instruction.
"""

COMPARISONS = ["{a} == {b}", "{a} != {b}", "{a} < {b}", "{a} <= {b}", "{a} > {b}", "{a} >= {b}"]
INTEGER_TESTS = [*COMPARISONS, "({a} >> {k} & ({T})1) != ({T})0", "({a} & {b}) == ({T})0"]
FLOAT_TESTS = [
    *COMPARISONS,
    *(f"!({test})" for test in COMPARISONS[2:]),
    "({a} < {b}) | ({a} > {b})",
    "!(({a} < {b}) | ({a} > {b}))",
    "({a} != {a}) | ({b} != {b})",
    "({a} == {a}) & ({b} == {b})",
]
SCALAR_FLOAT_TESTS = ["__builtin_isfpclass({a}, {classes})", "__builtin_isinf({a})", "__builtin_isnormal({a})"]

_DIVISOR = "((({b} == ({T})0) | (({a} == {min}) & ({b} == ({T})-1))) ? ({T})3 : {b})"
_MIN, _MAX = "__builtin_elementwise_min", "__builtin_elementwise_max"

INTEGER = [
    *(f"{{a}} {operator} {{b}}" for operator in ("+", "+", "-", "-", "*", "*", "&", "|", "^", "<<", ">>")),
    f"{{a}} / {_DIVISOR}",
    f"{{a}} % {_DIVISOR}",
    "{a} / ({T})({k} + 3)",
    "{a} % ({T})({k} + 3)",
    "-{a}",
    "~{a}",
    "{a} << {k}",
    "{a} >> {k}",
    "{a} * {b} + {c}",
    "{a} + {b} + {c}",
    "{a} & ~{b}",
    "{a} | ~{b}",
    "~({a} ^ {b})",
    "~({a} & {b})",
    "~({a} | {b})",
    "{a} | {b} | {c}",
    "({a} & {b}) | {c}",
    "({a} ^ {b}) + {c}",
    "({a} << {k}) + {b}",
    "({a} << 2) + {b}",
    "({a} << {b}) | {c}",
    "({a} + {b}) << {c}",
    "({a} & {b}) | (~{a} & {c})",
    "({a} & {b}) ^ ({c} | ~{a})",
    "({a} >> {k}) & {mask}",
    "({a} >> {b}) & {mask}",
    "({T})({a} << {k}) >> {j}",
    "((({T})1 << {a}) - ({T})1) << {b}",
    "{a} | (({T})1 << {b})",
    "{a} & ~(({T})1 << {b})",
    "({a} & {bytes}) | (({b} >> 8) & ~{bytes})",
    "({a} & {mask}) * ({b} & {mask}) + {c}",
    "({a} >> {k}) * ({b} >> {k}) + {c}",
    "({a} > {b} ? {a} - {b} : {b} - {a}) + {c}",
    f"{_MIN}({_MIN}({{a}}, {{b}}), {{c}})",
    f"{_MAX}({_MAX}({{a}}, {{b}}), {{c}})",
    f"{_MIN}({_MAX}({{a}}, {{low}}), {{high}})",
    f"{_MAX}({_MIN}({{a}}, {{b}}), {_MIN}({_MAX}({{a}}, {{b}}), {{c}}))",
    "__builtin_elementwise_add_sat({a}, {b})",
    "__builtin_elementwise_sub_sat({a}, {b})",
    "__builtin_elementwise_bitreverse({a})",
    "__builtin_elementwise_fshl({a}, {b}, {c})",
    "__builtin_elementwise_fshr({a}, {b}, {c})",
]


def _dot(part: str, bits: int) -> str:
    products = (f"({{T}})({part})({{a}} >> {at}) * ({{T}})({part})({{b}} >> {at})" for at in range(0, 32, bits))
    return " + ".join(["{c}", *products])


# For scalars of 32 bits. Given 64, clang 22 loses the upper half in v_dot4_u32_u8, and crashes on the counts.
WORD_INTEGER = [
    *(_dot(part, bits) for part, bits in (("char", 8), ("uchar", 8), ("short", 16), ("ushort", 16))),
    " + ".join(["{c}", *(f"({{a}} >> {at} & 15) * ({{b}} >> {at} & 15)" for at in range(0, 32, 4))]),
    "__builtin_clzg(({U}){a}, -1)",
    "__builtin_ctzg(({U}){a}, -1)",
]
# For scalars of 32 and 64 bits.
WIDE_INTEGER = [
    f"{_MAX}(({{U}}){{a}}, ({{U}}){{b}}) - {_MIN}(({{U}}){{a}}, ({{U}}){{b}}) + {{c}}",
    "(short){a} * (short){b} + {c}",
    "(long)(int){a} * (int){b} + {c}",
    "(ulong)(uint){a} * (uint){b} + {c}",
    "(long)((int){a} >> 8) * ((int){b} >> 8) >> 32",
    "(ulong)((uint){a} >> 8) * ((uint){b} >> 8) >> 32",
    "({a} & 0xffff) | ({b} << 16)",
    "(({U}){a} >> 16) | ({b} & 0xffff0000)",
    "({a} & 0xffff) | ({b} & 0xffff0000)",
    "(char){a} + (short)({b} >> 16)",
    "(uchar)({a} >> 8) * (ushort){b}",
    "{c} + (({U})({a} + {b}) < ({U}){a})",
    "{c} - {d} - (({U}){a} < ({U}){b})",
    "__builtin_bswap32({a})",
    "__builtin_clrsb({a})",
    "__builtin_popcountg(({U}){a}) + {b}",
    "__builtin_popcountg(({U})~{a})",
]

# The sign of a zero from min or max is unspecified, and adding zero settles it.
FLOAT = [
    *(f"{{a}} {operator} {{b}}" for operator in "++--**/"),
    "-{a}",
    "{round}({a} * {b}) + {c}",
    "{round}({a} * ({T})2) - {b}",
    "-__builtin_elementwise_abs({a}) * {b}",
    "__builtin_elementwise_sqrt(__builtin_elementwise_abs({a}))",
    "__builtin_elementwise_copysign({a}, {b} == {b} ? {b} : ({T})1)",
    "{a} < {b} ? {a} : {b}",
    "{a} > {b} ? {a} : {b}",
    "__builtin_elementwise_abs({a}) == ({T})INFINITY ? ({T})0 : {a} != {a} ? {a} :"
    " __builtin_elementwise_minnum({round}({a} - __builtin_elementwise_floor({a})), {below_one}) + ({T})0",
    *(
        choice.replace("min", "__builtin_elementwise_minnum").replace("max", "__builtin_elementwise_maxnum")
        + " + ({T})0"
        for choice in (
            "min({a}, {b})",
            "max({a}, {b})",
            "min(min({a}, {b}), {c})",
            "max(max({a}, {b}), {c})",
            "min(max({round}({a} * {b}), ({T})0), ({T})1)",
            "min(max({round}({a} + {b}), ({T})-2), ({T})4)",
        )
    ),
    "__builtin_elementwise_minimum({a}, {b})",
    "__builtin_elementwise_maximum(__builtin_elementwise_maximum({a}, {b}), {c})",
]

# Built-in functions. The device takes them from its library, and the host gets these definitions, which follow OpenCL.
# Operands are a, b and c; `wide` holds any product or sum exactly, and `saturate` clamps to the result's type.
INTEGER_BUILTINS = {
    "abs": "a < 0 ? -(wide)a : a",
    "abs_diff": "a < b ? (wide)b - a : (wide)a - b",
    "add_sat": "saturate((wide)a + b)",
    "sub_sat": "saturate((__int128)a - b)",
    "mad_sat": "saturate((wide)a * b + c)",
    "hadd": "((wide)a + b) >> 1",
    "rhadd": "((wide)a + b + 1) >> 1",
    "mul_hi": "(wide)a * b >> {bits}",
    "mad_hi": "((wide)a * b >> {bits}) + c",
    "min": "b < a ? b : a",
    "max": "a < b ? b : a",
    "rotate": "((wide)({U})a << {bits} | ({U})a) << (b & ({bits} - 1)) >> {bits}",
    "clz": "__builtin_clzg(({U})a, {bits})",
    "ctz": "__builtin_ctzg(({U})a, {bits})",
    "popcount": "__builtin_popcountg(({U})a)",
    "bitselect": "(a & ~c) | (b & c)",
}
BUILTINS_OF_24_BITS = {"mul24": "a * b", "mad24": "a * b + c"}
FLOAT_BUILTINS = {
    **{name: f"__builtin_{name}(a)" for name in ("floor", "ceil", "trunc", "rint", "round", "fabs", "logb")},
    "fdim": "a != a || b != b ? NAN : a > b ? a - b : 0",
    "fma": "{bits} == 64 ? __builtin_fma(a, b, c) : {bits} == 32 ? __builtin_fmaf(a, b, c) : (long double)a * b + c",
}
BUILTINS = INTEGER_BUILTINS | BUILTINS_OF_24_BITS | FLOAT_BUILTINS | {"ldexp": "__builtin_ldexp(a, b)"}
ROUNDINGS = ["_rte", "_rtz", "_rtp", "_rtn"]  # in the order of host.c
