#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
layout(local_size_x = 256) in;

// The results are those of the whole workgroup, since lavapipe's subgroups have another size.
shared uint totals[64];

void main() {
    uint word = inputs.words[gl_LocalInvocationIndex] >> (8 + gl_WorkGroupID.x);
    uint before = subgroupExclusiveAdd(word), total = subgroupAdd(word), highest = subgroupMax(word);
    if (subgroupElect()) {
        totals[gl_SubgroupID] = total;
        atomicMax(outputs.words[0], highest);
    }
    barrier();
    for (uint k = 0; k < gl_SubgroupID; k++) before += totals[k];
    if (gl_GlobalInvocationID.x > 0) outputs.words[gl_GlobalInvocationID.x] = before;
}
