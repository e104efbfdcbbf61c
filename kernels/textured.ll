; A textured floor. Arguments marked inreg are SGPRs, and the others VGPRs, each in their order.

; s[0:3] is a buffer of vertices: x, y and w in clip space, then u and v.
define amdgpu_vs void @place(<4 x i32> inreg %vertices, i32 %id) {
  %position = call <3 x float> @llvm.amdgcn.struct.buffer.load.format.v3f32(<4 x i32> %vertices, i32 %id, i32 0, i32 0, i32 0)
  %uv = call <2 x float> @llvm.amdgcn.struct.buffer.load.v2f32(<4 x i32> %vertices, i32 %id, i32 12, i32 0, i32 0)
  %x = extractelement <3 x float> %position, i32 0
  %y = extractelement <3 x float> %position, i32 1
  %w = extractelement <3 x float> %position, i32 2
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %y, float 0.0, float %w, i1 true, i1 false) ; pos0
  call void @llvm.amdgcn.exp.f32(i32 32, i32 3, float %u, float %v, float 0.0, float 0.0, i1 false, i1 false) ; param0
  ret void
}

; s0 is a 32-bit pointer to a table with an image and, 32 bytes in, a sampler.
define amdgpu_ps void @shade(ptr addrspace(6) inreg %table, i32 inreg %mask, <2 x float> %persp_sample, <2 x float> %persp_center) {
  %image = load <8 x i32>, ptr addrspace(6) %table
  %second = getelementptr inbounds i8, ptr addrspace(6) %table, i32 32
  %sampler = load <4 x i32>, ptr addrspace(6) %second
  %i = extractelement <2 x float> %persp_center, i32 0
  %j = extractelement <2 x float> %persp_center, i32 1
  %u1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %mask)
  %u = call float @llvm.amdgcn.interp.p2(float %u1, float %j, i32 0, i32 0, i32 %mask)
  %v1 = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 0, i32 %mask)
  %v = call float @llvm.amdgcn.interp.p2(float %v1, float %j, i32 1, i32 0, i32 %mask)
  %color = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = extractelement <4 x float> %color, i32 0
  %g = extractelement <4 x float> %color, i32 1
  %b = extractelement <4 x float> %color, i32 2
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %b, float 1.0, i1 true, i1 true) ; mrt0
  ret void
}
