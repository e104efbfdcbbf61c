"""Keeps programs clear of faults in clang 22 and rocm-device-libs 5.2, each of which shows in the emitted code."""

from opencl import Type

from . import values

# gfx6 and gfx7 compute half in f32. clang leaves out the rounding between two operations, and rounds fma twice.
# Unless it is inlined, the library's ldexp for half is compiled to nothing there.
PRELUDE = """#if defined(__GFX6__) || defined(__GFX7__)
#define DETOURS(n) \\
  static __attribute__((overloadable)) half##n round_half(half##n x) { volatile half##n stored = x; return stored; } \\
  static __attribute__((overloadable)) half##n half_fma(half##n a, half##n b, half##n c) { \\
    return convert_half##n(fma(convert_double##n(a), convert_double##n(b), convert_double##n(c))); } \\
  static __attribute__((overloadable)) half##n half_ldexp(half##n a, int##n b) { \\
    return convert_half##n(ldexp(convert_float##n(a), b)); }
DETOURS() DETOURS(2) DETOURS(3) DETOURS(4) DETOURS(8)
#else
#define round_half(x) (x)
#define half_fma fma
#define half_ldexp ldexp
#endif
"""
# gfx6, and LDS before gfx9, ignore the low bits of a misaligned address. Without optimisation, clang relies on them.
PRELUDE += """#if (defined(__GFX6__) || defined(__GFX7__) || defined(__GFX8__)) && !defined(__OPTIMIZE__)
#define READ_PACKED(T, space, at) \\
  ({ T v; for (uint k = 0; k < sizeof v; k++) ((private char *)&v)[k] = (at)[k + 1]; v; })
#define WRITE_PACKED(T, space, at, value) \\
  { T v = value; for (uint k = 0; k < sizeof v; k++) (at)[k + 1] = ((private char *)&v)[k]; }
#else
#define PACKED(T) struct __attribute__((packed)) packed { char before; T field; }
#define READ_PACKED(T, space, at) ({ PACKED(T); ((space struct packed *)(at))->field; })
#define WRITE_PACKED(T, space, at, value) { PACKED(T); ((space struct packed *)(at))->field = value; }
#endif
"""
# The library builds this on a 16-bit instruction. Where there is none, clang drops the function and its callers' code.
UNAVAILABLE = {("logb", "half")}
# Where no construct can be avoided. Here clang shrinks a saturating v_sub_u32 to VOP2, which has no clamp bit.
RIGHT_ONLY_UNOPTIMISED = {(80, "gfx803"), (129, "gfx803")}
VERSION_4 = "-mcode-object-version=4"


def rounding(kind: Type) -> str:
    return "round_half" if kind.base == "half" else ""


def rounded(kind: Type, text: str) -> str:
    return f"{rounding(kind)}(({kind})({text}))" if rounding(kind) else text


def call(name: str, result: Type, arguments: str) -> str:
    # gfx6's expansions end in an addition that loses the sign of a zero.
    if result.base == "double" and name in ("ceil", "rint"):
        return f"({name}({arguments}) + 0.0)"
    prefix = "half_" if result.base == "half" and name in ("fma", "ldexp") else ""
    return f"{prefix}{name}({arguments})"


def allows_uniform_insertion(kind: Type) -> bool:
    # clang folds the tests for index 0 and index 1 into one s_bitcmp0_b32, and so writes both elements or neither.
    return kind.width != 2


def argument(name: str, result: Type, kind: Type, text: str) -> str:
    # The library subtracts with `sub nsw`, which overflows on a gap of half the range.
    if name == "abs_diff" and kind.is_signed and kind.bits >= 32:
        return f"{text} >> 1"
    # The library makes abs of the lowest value poison.
    if name == "abs" and kind.is_signed and kind.bits >= 32:
        return f"{text} | 1"
    # The library saturates half to short only at infinity.
    if name.startswith("convert_short") and "_sat" in name and kind.base == "half":
        return f"__builtin_elementwise_abs({text}) < {values.spell(kind, 32768.0)} ? {text} : ({kind})0"
    # The library clamps an integer to 16 bits before it rounds it to half.
    if name.startswith("convert_half") and "_rt" in name and not kind.is_float and kind.bits >= 16:
        return f"{text} % ({kind})32767"
    # The library saturates NaN to the lowest value, not to zero.
    if "_sat" in name and kind.is_float:
        text = f"({text} == {text} ? {text} : ({kind})0)"
    # gfx6's floor is x - min(fract(x), 1 - 2^-53), which is not whole for a tiny negative x.
    if kind.base == "double" and (name == "floor" or (name.endswith("_rtn") and not result.is_float)):
        return f"__builtin_elementwise_abs({text}) < {values.spell(kind, 2.0**-50)} ? ({kind})0 : {text}"
    return text


def global_atomic(name: str, kind: Type) -> str:
    # For min and max, clang picks a global_ instruction on gfx7, which has none, and crashes.
    return "add" if kind.base == "double" else name


def flags(target: str, level: int) -> list[str]:
    # Where the language has generic pointers, -O0 reaches every variable through one, and gfx6 has no flat addressing.
    if target.startswith("gfx6"):
        features = ("generic_address_space", "pipes", "device_enqueue")
        return ["-cl-std=CL3.0", "-Xclang", "-cl-ext=" + ",".join(f"-__opencl_c_{name}" for name in features)]
    # From version 5, a function other than a kernel reads the apertures from a null pointer plus 0xc0.
    return [VERSION_4] if target.startswith(("gfx7", "gfx8")) and level == 0 else []
