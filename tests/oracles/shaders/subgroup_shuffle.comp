#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#include "common.glsl"
layout(local_size_x = 64) in;

// No lane reads beyond its own four.
void main() {
    uint i = gl_GlobalInvocationID.x, word = inputs.words[i], lane = gl_SubgroupInvocationID;
    uint lower = subgroupShuffleUp(word, 1);
    put(i, uvec4(subgroupShuffleXor(word, 3), subgroupShuffle(word, (lane & ~3u) | word % 4),
                 subgroupQuadSwapVertical(word) + subgroupQuadBroadcast(word, 2), lane % 4 > 0 ? lower : 0));
}
