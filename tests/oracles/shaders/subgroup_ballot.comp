#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#include "common.glsl"
layout(local_size_x = 128) in;

// Compacts the odd words in order, whatever the size of a subgroup.
shared uint kept[32];

void main() {
    uint word = inputs.words[gl_GlobalInvocationID.x % 256];
    bool is_odd = (word & 1) == 1;
    uvec4 votes = subgroupBallot(is_odd);
    uint place = subgroupBallotExclusiveBitCount(votes);
    kept[gl_SubgroupID] = subgroupAny(is_odd) ? subgroupBallotBitCount(votes) : 0;
    barrier();
    for (uint k = 0; k < subgroupBroadcastFirst(gl_SubgroupID); k++) place += kept[k];
    if (is_odd) outputs.words[128 * gl_WorkGroupID.x + place] = word;
}
