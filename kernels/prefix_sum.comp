#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

// Running totals within each workgroup: subgroups add up their own parts, and meet in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { uint values[]; };
layout(binding = 1) writeonly buffer Output { uint sums[]; };
layout(push_constant) uniform Settings { uint count; };

shared uint totals[256];

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint sum = subgroupInclusiveAdd(i < count ? values[i] : 0);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1)
        totals[gl_SubgroupID] = sum;
    barrier();
    for (uint k = 0; k < gl_SubgroupID; k++)
        sum += totals[k];
    if (i < count)
        sums[i] = sum;
}
