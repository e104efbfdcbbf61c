// The wrappers that remember pipelines and descriptor sets, so that a finding can name its shader and
// binding.
#include "vulkan/icd/icd.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "sim/support/hash_map.h"
#include "vulkan/reflect.h"

#include <pthread.h>
#include <string.h>

struct code {
    uint32_t *words;
    size_t size; // in bytes
};

struct bound_buffer {
    uint32_t binding, element;
    uint64_t address;
};

// What is known of a shader module, a pipeline or a descriptor set. A handle that is used again takes it
// over.
struct record {
    struct code code;
    char entry[SPIRV_NAME_SIZE];
    struct pipeline_facts pipeline;
    LIST(struct bound_buffer) buffers;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hash_map records;

static struct record *record_of(uint32_t key) {
    struct record *record = hash_map_find(&records, key, NULL, NULL);
    if (record)
        return record;
    record = allocate(1, sizeof *record);
    if (!hash_map_put(&records, key, NULL, NULL, record))
        exit_out_of_memory();
    return record;
}

static void keep_code(struct record *record, const uint32_t *words, size_t size) {
    struct code copy = {size ? memcpy(allocate(size, 1), words, size) : NULL, size};
    free(record->code.words);
    record->code = copy;
}

static void keep_module(VkShaderModule module, const uint32_t *words, size_t size) {
    pthread_mutex_lock(&lock);
    keep_code(record_of(key_of(module)), words, size);
    pthread_mutex_unlock(&lock);
}

VkResult wrap_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    VkResult result = real.CreateShaderModule(device, info, allocator, module);
    if (result == VK_SUCCESS)
        keep_module(*module, info->pCode, info->codeSize);
    return result;
}

void wrap_DestroyShaderModule(VkDevice device, VkShaderModule module,
                              const VkAllocationCallbacks *allocator) {
    keep_module(module, NULL, 0);
    real.DestroyShaderModule(device, module, allocator);
}

static bool asks_for_robustness(const void *chain) {
    const VkPipelineRobustnessCreateInfoEXT *info =
        find_in_chain(chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    return info && info->storageBuffers >= VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT;
}

// Pipelines are numbered in the order of their creation, since nearly every entry point is called main.
static void keep_pipeline(VkPipeline pipeline, const VkComputePipelineCreateInfo *info, bool is_robust) {
    static unsigned count;
    const VkShaderModuleCreateInfo *inline_module =
        find_in_chain(info->stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    struct code code = record_of(key_of(info->stage.module))->code;
    struct record *record = record_of(key_of(pipeline));
    keep_code(record, inline_module ? inline_module->pCode : code.words,
              inline_module ? inline_module->codeSize : code.size);
    snprintf(record->entry, sizeof record->entry, "%s", info->stage.pName);
    bool is_main = !strcmp(record->entry, "main");
    snprintf(record->pipeline.name, sizeof record->pipeline.name, "pipeline%u%s%.80s", ++count,
             is_main ? "" : "_", is_main ? "" : record->entry);
    record->pipeline.is_robust =
        is_robust || asks_for_robustness(info->pNext) || asks_for_robustness(info->stage.pNext);
}

VkResult wrap_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    VkResult result = real.CreateComputePipelines(device, cache, count, infos, allocator, pipelines);
    bool is_robust = has_robust_access(device);
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < count; i++)
        if (pipelines[i])
            keep_pipeline(pipelines[i], &infos[i], is_robust);
    pthread_mutex_unlock(&lock);
    return result;
}

static void keep_buffer(struct record *set, struct bound_buffer buffer) {
    for (size_t i = 0; i < set->buffers.count; i++) {
        if (set->buffers.items[i].binding == buffer.binding &&
            set->buffers.items[i].element == buffer.element) {
            set->buffers.items[i] = buffer;
            return;
        }
    }
    LIST_PUSH(set->buffers, buffer);
}

static uint64_t address_of(VkDevice device, const VkDescriptorBufferInfo *range) {
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                            range->buffer};
    return range->buffer ? real.GetBufferDeviceAddressKHR(device, &info) + range->offset : 0;
}

void wrap_UpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes,
                               uint32_t copy_count, const VkCopyDescriptorSet *copies) {
    real.UpdateDescriptorSets(device, count, writes, copy_count, copies);
    pthread_mutex_lock(&lock);
    for (const VkWriteDescriptorSet *write = writes; write < writes + count; write++) {
        bool has_buffers = write->descriptorType >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
                           write->descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
        for (uint32_t i = 0; has_buffers && i < write->descriptorCount; i++)
            keep_buffer(record_of(key_of(write->dstSet)),
                        (struct bound_buffer){write->dstBinding, write->dstArrayElement + i,
                                              address_of(device, &write->pBufferInfo[i])});
    }
    pthread_mutex_unlock(&lock);
}

void wrap_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        write_marker(commands, offsetof(struct markers, pipeline), key_of(pipeline));
    real.CmdBindPipeline(commands, point, pipeline);
}

void wrap_CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                                uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                                uint32_t offset_count, const uint32_t *offsets) {
    for (uint32_t i = 0; point == VK_PIPELINE_BIND_POINT_COMPUTE && i < count && first + i < MAX_SETS; i++)
        write_marker(commands, offsetof(struct markers, sets) + (first + i) * sizeof(uint32_t),
                     key_of(sets[i]));
    real.CmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
}

static void mark_dispatch(VkCommandBuffer commands, bool is_starting) {
    write_marker(commands, offsetof(struct markers, is_program_dispatch), is_starting);
}

void wrap_CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    mark_dispatch(commands, true);
    real.CmdDispatch(commands, x, y, z);
    mark_dispatch(commands, false);
}

void wrap_CmdDispatchBase(VkCommandBuffer commands, uint32_t first_x, uint32_t first_y, uint32_t first_z,
                          uint32_t x, uint32_t y, uint32_t z) {
    mark_dispatch(commands, true);
    real.CmdDispatchBase(commands, first_x, first_y, first_z, x, y, z);
    mark_dispatch(commands, false);
}

void wrap_CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
    mark_dispatch(commands, true);
    real.CmdDispatchIndirect(commands, buffer, offset);
    mark_dispatch(commands, false);
}

struct pipeline_facts describe_pipeline(const struct markers *markers) {
    pthread_mutex_lock(&lock);
    struct pipeline_facts facts = record_of(markers->pipeline)->pipeline;
    pthread_mutex_unlock(&lock);
    return facts;
}

// A block with one member goes by that member's name, as it does in the source.
static const char *name_of(const struct reflection *reflection, const struct spirv_variable *variable) {
    const struct spirv_type *block = &reflection->types[variable->type];
    if (*variable->name || block->kind != TYPE_STRUCT)
        return variable->name;
    return block->count.value == 1 && *variable->block_name ? reflection->types[block->child].name
                                                            : variable->block_name;
}

static void print_binding(const struct reflection *reflection, const struct spirv_variable *variable,
                          const struct record *set, uint64_t address) {
    const char *name = name_of(reflection, variable);
    for (size_t i = 0; i < set->buffers.count; i++)
        if (set->buffers.items[i].address == address && set->buffers.items[i].binding == variable->binding)
            print_safely(stderr, "  the buffer is binding %u of set %u%s%s%s\n", variable->binding,
                         variable->set, *name ? ", '" : "", name, *name ? "'" : "");
}

void print_bindings(const struct markers *markers, uint64_t address) {
    struct reflection reflection;
    gcnsim_error ignored;
    pthread_mutex_lock(&lock);
    const struct record *pipeline = record_of(markers->pipeline);
    reflect(pipeline->code.words, pipeline->code.size / sizeof(uint32_t), pipeline->entry,
            GCNSIM_STAGE_COMPUTE, &reflection, &ignored);
    for (uint32_t i = 0; i < reflection.entry.variable_count; i++) {
        const struct spirv_variable *variable = &reflection.variables[i];
        if (has_descriptor(variable->kind) && variable->is_used && variable->set < MAX_SETS)
            print_binding(&reflection, variable, record_of(markers->sets[variable->set]), address);
    }
    pthread_mutex_unlock(&lock);
    free(reflection.variables);
    free(reflection.types);
}
