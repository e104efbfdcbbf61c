"""LLVM IR for each request, so that LLVM decides the order of an address's VGPRs."""

from sampling.cases import FORMS, OFFSETS, Kind

# What compilers put before a cube's sample.
CUBE = """
  %sc = call float @llvm.amdgcn.cubesc(float %x0, float %x1, float %x2)
  %tc = call float @llvm.amdgcn.cubetc(float %x0, float %x1, float %x2)
  %ma = call float @llvm.amdgcn.cubema(float %x0, float %x1, float %x2)
  %face = call float @llvm.amdgcn.cubeid(float %x0, float %x1, float %x2)
  %size = call float @llvm.fabs.f32(float %ma)
  %s0 = fdiv float %sc, %size
  %t0 = fdiv float %tc, %size
  %s = fadd float %s0, 1.5
  %t = fadd float %t0, 1.5
  %whole = call float @llvm.rint.f32(float %x3)
  %layer = call float @llvm.maxnum.f32(float %whole, float 0.0)
  %id = call float @llvm.fma.f32(float %layer, float 8.0, float %face)
"""


def kernel_name(kind: Kind, operation: str, component: int) -> str:
    return f"{operation.replace('.', '_')}_{kind.name}_{component if operation.startswith('gather') else 0}"


def call(kind: Kind, operation: str, component: int) -> str:
    parts = operation.split(".")
    prefix = "i32 %i" if parts[0] == "load" else "float %x"
    words = [f"i32 {1 << component if parts[0] == 'gather4' else 15}"]
    if "o" in parts:
        words.append(f"i32 {sum((offset & 63) << 8 * axis for axis, offset in enumerate(OFFSETS))}")
    if "c" in parts:
        words.append("float %x5")
    if "d" in parts:
        words += [f"float %x{first + axis}" for first in (6, 9) for axis in range(kind.dimensions)]
    if kind.is_cube:
        words += ["float %s", "float %t", "float %id"]
    else:
        words += [f"{prefix}{axis}" for axis in range(kind.dimensions + kind.has_layers)]
    if "l" in parts or "mip" in parts:
        words.append(f"{prefix}4")
    words.append("<8 x i32> %image")
    if parts[0] != "load":
        words += ["<4 x i32> %sampler", "i1 false"]
    name = f"llvm.amdgcn.image.{operation}.{'cube' if kind.is_cube else kind.name}"
    return f"call <4 x float> @{name}({', '.join(words)}, i32 0, i32 0)"


def kernel(kind: Kind, operation: str, component: int) -> str:
    inputs = "".join(
        f"  %p{i} = getelementptr [12 x float], ptr addrspace(1) %in, i32 %lane, i32 {i}\n"
        f"  %x{i} = load float, ptr addrspace(1) %p{i}\n  %i{i} = fptosi float %x{i} to i32\n"
        for i in range(12)
    )
    return f"""define amdgpu_kernel void @{kernel_name(kind, operation, component)}(
    <8 x i32> %image, <4 x i32> %sampler, ptr addrspace(1) %in, ptr addrspace(1) %out) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
{inputs}{CUBE if kind.is_cube else ""}
  %result = {call(kind, operation, component)}
  %place = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
  store <4 x float> %result, ptr addrspace(1) %place
  ret void
}}
"""


def module() -> str:
    return "".join(
        kernel(kind, operation, component)
        for kind, operation in FORMS
        for component in range(4 if operation.startswith("gather4.lz") else 1)
    )
