; Gives each pixel the texel at its own position.
define amdgpu_ps void @fetch(<8 x i32> inreg %image, <2 x float> %sample, <2 x float> %center, <2 x float> %centroid,
                             <3 x float> %pull, <2 x float> %l0, <2 x float> %l1, <2 x float> %l2, float %stipple,
                             float %fx, float %fy) {
  %x = fptoui float %fx to i32
  %y = fptoui float %fy to i32
  %texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  %r = extractelement <4 x float> %texel, i32 0
  %g = extractelement <4 x float> %texel, i32 1
  %b = extractelement <4 x float> %texel, i32 2
  %a = extractelement <4 x float> %texel, i32 3
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %b, float %a, i1 true, i1 true)
  ret void
}
