; A shader of each stage. Each passes a value through scratch, so its result shows that the driver's way there
; is served. RESERVED stands for the SGPR that PAL keeps for itself.

define amdgpu_ps void @ps(RESERVED ptr addrspace(6) inreg %table, i32 inreg %unused, i32 inreg %mask, <2 x float> %persp_sample, <2 x float> %persp_center, <2 x float> %persp_centroid, <3 x float> %pull, <2 x float> %linear_sample, <2 x float> %linear_center, <2 x float> %linear_centroid, float %stipple, float %x, float %y) "InitialPSInputAddr"="1" {
  %stack = alloca [40 x float], addrspace(5)
  store volatile float %y, ptr addrspace(5) %stack
  %kept = load volatile float, ptr addrspace(5) %stack
  %constant = load float, ptr addrspace(6) %table
  %i = extractelement <2 x float> %linear_center, i32 0
  %j = extractelement <2 x float> %linear_center, i32 1
  %half = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %mask)
  %value = call float @llvm.amdgcn.interp.p2(float %half, float %j, i32 0, i32 0, i32 %mask)
  %is_kept = fcmp olt float %y, 2.0
  call void @llvm.amdgcn.kill(i1 %is_kept)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 7, float %value, float %kept, float %constant, float 0.0, i1 true, i1 true)
  ret void
}

define amdgpu_vs void @vs(RESERVED <4 x i32> inreg %buffer, i32 %id, i32 %stepped, i32 %primitive, i32 %instance) {
  %stack = alloca [4 x i32], addrspace(5)
  store volatile i32 %instance, ptr addrspace(5) %stack
  %kept = load volatile i32, ptr addrspace(5) %stack
  %z = uitofp i32 %kept to float
  %xy = call <2 x float> @llvm.amdgcn.struct.buffer.load.format.v2f32(<4 x i32> %buffer, i32 %id, i32 0, i32 0, i32 0)
  %x = extractelement <2 x float> %xy, i32 0
  %y = extractelement <2 x float> %xy, i32 1
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %y, float %z, float 1.0, i1 true, i1 false)
  ret void
}

@shared = addrspace(3) global [128 x i32] poison

; Reverses the order of the ids in each workgroup of 128.
define amdgpu_cs void @cs(RESERVED <4 x i32> inreg %buffer, <3 x i32> inreg %groups, <3 x i32> %items) "amdgpu-flat-work-group-size"="128,128" {
  %group = extractelement <3 x i32> %groups, i32 0
  %item = extractelement <3 x i32> %items, i32 0
  %first = mul i32 %group, 128
  %id = add i32 %first, %item
  %stack = alloca [4 x i32], addrspace(5)
  store volatile i32 %id, ptr addrspace(5) %stack
  call void @llvm.amdgcn.s.barrier()
  %kept = load volatile i32, ptr addrspace(5) %stack
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %item
  store i32 %kept, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = sub i32 127, %item
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %value = load i32, ptr addrspace(3) %other
  %offset = mul i32 %id, 4
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 %value, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}
