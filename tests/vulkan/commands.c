// Uses the parts of Vulkan that its arguments name, and checks the results. It needs add.spv in the current
// folder, which adds a push constant and the number of workgroups to each invocation's element of `values`.
#include "support.h"

#include <string.h>

enum { BLOCK = 64, COUNT = 4 * BLOCK };

static struct buffer values;
static uint32_t *numbers; // those of `values`, which start at zero
static VkPipelineLayout layout;
static VkDescriptorSet set;
static VkPipeline pipeline;

static VkCommandBuffer begin_adding(VkCommandBufferLevel level, uint32_t amount) {
    VkCommandBuffer commands = begin_commands(level);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof amount, &amount);
    return commands;
}

static VkCommandBuffer begin(void) {
    return begin_adding(VK_COMMAND_BUFFER_LEVEL_PRIMARY, 100);
}

static void expect_blocks(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
    for (uint32_t i = 0; i < COUNT; i++)
        REQUIRE(numbers[i] == ((uint32_t[]){first, second, third, fourth})[i / BLOCK]);
}

static void dispatches(void) {
    struct buffer sizes = create_buffer(32);
    VkCommandBuffer commands = begin();
    vkCmdDispatch(commands, 3, 1, 1);
    vkCmdDispatch(commands, 0, 1, 1);
    vkCmdUpdateBuffer(commands, sizes.handle, 8, 12, (uint32_t[]){2, 1, 1});
    barrier(commands);
    vkCmdDispatchIndirect(commands, sizes.handle, 8);
    barrier(commands);
    vkCmdDispatchBase(commands, 3, 0, 0, 1, 1, 1);
    run_commands(commands);
    expect_blocks(205, 205, 103, 101);
}

// So many commands do not fit one indirect buffer, so the driver chains several.
static void long_and_secondary(void) {
    VkCommandBuffer inner = begin_adding(VK_COMMAND_BUFFER_LEVEL_SECONDARY, 6), commands = begin();
    vkCmdDispatch(inner, 4, 1, 1);
    CHECK(vkEndCommandBuffer(inner));
    for (int i = 0; i < 20000; i++) {
        vkCmdUpdateBuffer(commands, values.handle, 0, 4, &(uint32_t){0});
        if (i % 5000 == 0)
            barrier(commands);
    }
    barrier(commands);
    vkCmdExecuteCommands(commands, 1, &inner);
    run_commands(commands);
    expect_blocks(10, 10, 10, 10);
}

// The driver moves small ranges with DMA, and large ones with shaders of its own.
static void copies(void) {
    static const uint32_t sizes[] = {4, 100, 4096, 70004};
    for (size_t n = 0; n < sizeof sizes / sizeof *sizes; n++) {
        uint32_t size = sizes[n];
        struct buffer from = create_buffer(size + 8), to = create_buffer(3 * size + 24);
        uint8_t *source = from.data, *result = to.data;
        for (uint32_t i = 0; i < from.size; i++)
            source[i] = (uint8_t)(i * 7 + 1);
        memset(result, 0xee, to.size);
        VkCommandBuffer commands = begin();
        vkCmdFillBuffer(commands, to.handle, 4, size, 0x04030201);
        vkCmdCopyBuffer(commands, from.handle, to.handle, 2,
                        (VkBufferCopy[]){{4, size + 8, size}, {1, 2 * size + 15, size + 1}});
        run_commands(commands);
        for (uint32_t i = 0; i < to.size; i++)
            REQUIRE(result[i] == (i - 4 < size                  ? 1 + i % 4
                                  : i - (size + 8) < size       ? source[i - size - 4]
                                  : i - (2 * size + 15) <= size ? source[i - 2 * size - 14]
                                                                : 0xee));
    }
}

static void images(void) {
    enum { WIDTH = 21, HEIGHT = 13, LAYERS = 2, TEXELS = WIDTH * HEIGHT * LAYERS };
    struct buffer from = create_buffer(4UL * TEXELS), to = create_buffer(4UL * TEXELS);
    uint32_t *source = from.data, *result = to.data;
    for (uint32_t i = 0; i < TEXELS; i++)
        source[i] = i * 0x01010101U + 5;
    VkCommandBuffer commands = begin();
    struct image pair[2];
    for (int i = 0; i < 2; i++)
        pair[i] = create_image(commands, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_FORMAT_R8G8B8A8_UNORM,
                               (VkExtent3D){WIDTH, HEIGHT, 1}, LAYERS, 3, VK_IMAGE_USAGE_SAMPLED_BIT);
    VkBufferImageCopy level = whole_level(&pair[0], 0, 0);
    vkCmdCopyBufferToImage(commands, from.handle, pair[0].handle, VK_IMAGE_LAYOUT_GENERAL, 1, &level);
    vkCmdClearColorImage(commands, pair[1].handle, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){.float32 = {1, 0, 0, 1}}, 1, &pair[1].all);
    barrier(commands);
    vkCmdCopyImage(
        commands, pair[0].handle, VK_IMAGE_LAYOUT_GENERAL, pair[1].handle, VK_IMAGE_LAYOUT_GENERAL, 1,
        &(VkImageCopy){level.imageSubresource, {0, 0, 0}, level.imageSubresource, {1, 0, 0}, {9, HEIGHT, 1}});
    barrier(commands);
    vkCmdCopyImageToBuffer(commands, pair[1].handle, VK_IMAGE_LAYOUT_GENERAL, to.handle, 1, &level);
    run_commands(commands);
    for (uint32_t i = 0; i < TEXELS; i++)
        REQUIRE(result[i] == (i % WIDTH - 1 < 9 ? source[i - 1] : 0xff0000ff));
}

static VkSemaphore create_semaphore(VkSemaphoreType type) {
    VkSemaphore semaphore;
    CHECK(vkCreateSemaphore(
        device,
        INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
             .pNext = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type)),
        NULL, &semaphore));
    return semaphore;
}

// `commands` may be NULL.
static void submit(VkCommandBuffer commands, VkSemaphore wait, uint64_t wait_value, VkSemaphore signal,
                   uint64_t signal_value) {
    if (commands) {
        barrier(commands);
        CHECK(vkEndCommandBuffer(commands));
    }
    CHECK(vkQueueSubmit(
        queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO,
             .pNext =
                 INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO,
                      .waitSemaphoreValueCount = wait != NULL, .pWaitSemaphoreValues = &wait_value,
                      .signalSemaphoreValueCount = signal != NULL, .pSignalSemaphoreValues = &signal_value),
             .waitSemaphoreCount = wait != NULL, .pWaitSemaphores = &wait,
             .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
             .commandBufferCount = commands != NULL, .pCommandBuffers = &commands,
             .signalSemaphoreCount = signal != NULL, .pSignalSemaphores = &signal),
        VK_NULL_HANDLE));
}

static VkResult wait_for(VkSemaphore semaphore, uint64_t value, uint64_t timeout) {
    return vkWaitSemaphores(device,
                            INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                 .pSemaphores = &semaphore, .pValues = &value),
                            timeout);
}

// The last submission waits for a value that the host signals only later.
static void semaphores(void) {
    VkSemaphore timeline = create_semaphore(VK_SEMAPHORE_TYPE_TIMELINE);
    VkSemaphore first = create_semaphore(VK_SEMAPHORE_TYPE_BINARY),
                second = create_semaphore(VK_SEMAPHORE_TYPE_BINARY);
    VkCommandBuffer adding = begin(), copying = begin();
    vkCmdDispatch(adding, 1, 1, 1);
    vkCmdCopyBuffer(copying, values.handle, values.handle, 1, &(VkBufferCopy){0, 8UL * BLOCK, 4UL * BLOCK});
    submit(adding, NULL, 0, first, 0);
    submit(NULL, first, 0, second, 0);
    submit(NULL, second, 0, timeline, 1);
    CHECK(wait_for(timeline, 1, UINT64_MAX));
    submit(copying, timeline, 5, timeline, 9);
    REQUIRE(wait_for(timeline, 9, 20000000) == VK_TIMEOUT);
    expect_blocks(101, 0, 0, 0);
    CHECK(vkSignalSemaphore(
        device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, .value = 5)));
    CHECK(wait_for(timeline, 9, UINT64_MAX));
    uint64_t value;
    CHECK(vkGetSemaphoreCounterValue(device, timeline, &value));
    REQUIRE(value == 9);
    expect_blocks(101, 0, 101, 0);
}

static void events(void) {
    VkEvent start, end;
    CHECK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO, .flags = 0), NULL, &start));
    CHECK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO, .flags = 0), NULL, &end));
    VkCommandBuffer commands = begin();
    vkCmdWaitEvents(commands, 1, &start, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                    NULL, 0, NULL, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdSetEvent(commands, end, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    submit(commands, NULL, 0, NULL, 0);
    REQUIRE(vkGetEventStatus(device, end) == VK_EVENT_RESET);
    expect_blocks(0, 0, 0, 0);
    CHECK(vkSetEvent(device, start));
    while (vkGetEventStatus(device, end) == VK_EVENT_RESET)
        continue;
    CHECK(vkQueueWaitIdle(queue));
    expect_blocks(101, 0, 0, 0);
}

static void queries(void) {
    const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
    VkQueryPool times, statistics;
    CHECK(vkCreateQueryPool(device,
                            INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2),
                            NULL, &times));
    CHECK(vkCreateQueryPool(
        device,
        INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
             .queryCount = 2,
             .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT),
        NULL, &statistics));
    struct buffer copied = create_buffer(24);
    VkCommandBuffer commands = begin();
    vkCmdResetQueryPool(commands, times, 0, 2);
    vkCmdResetQueryPool(commands, statistics, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
    vkCmdBeginQuery(commands, statistics, 1, 0);
    vkCmdDispatch(commands, 3, 1, 1);
    vkCmdEndQuery(commands, statistics, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, 1);
    vkCmdCopyQueryPoolResults(commands, times, 0, 2, copied.handle, 0, 8, flags);
    vkCmdCopyQueryPoolResults(commands, statistics, 1, 1, copied.handle, 16, 8, flags);
    run_commands(commands);
    uint64_t results[3];
    CHECK(vkGetQueryPoolResults(device, times, 0, 2, 16, results, 8, flags));
    CHECK(vkGetQueryPoolResults(device, statistics, 1, 1, 8, &results[2], 8, flags));
    REQUIRE(results[0] && results[1] > results[0] && results[2] == 3UL * BLOCK);
    REQUIRE(!memcmp(results, copied.data, sizeof results));
}

// Only the middle of the buffer is bound, so the memory around the range exists.
static void overrun(void) {
    bind_buffer(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                (VkDescriptorBufferInfo){values.handle, 4UL * BLOCK, 4UL * BLOCK});
    VkCommandBuffer commands = begin();
    vkCmdDispatch(commands, 2, 1, 1);
    run_commands(commands);
    expect_blocks(0, 102, 0, 0);
}

// The host writes the first block of a new buffer, and a fill the second. The third stays as it came.
static struct buffer begin_partly_written(VkCommandBuffer *commands) {
    struct buffer fresh = create_buffer(3 * 4UL * BLOCK);
    memset(fresh.data, 0xff, 4UL * BLOCK);
    bind_buffer(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                (VkDescriptorBufferInfo){fresh.handle, 0, VK_WHOLE_SIZE});
    *commands = begin();
    vkCmdFillBuffer(*commands, fresh.handle, 4UL * BLOCK, 4UL * BLOCK, 0);
    barrier(*commands);
    return fresh;
}

static void add_to_blocks(uint32_t count) {
    VkCommandBuffer commands;
    begin_partly_written(&commands);
    vkCmdDispatch(commands, count, 1, 1);
    run_commands(commands);
}

static void written(void) {
    add_to_blocks(2);
}

static void unwritten(void) {
    add_to_blocks(3);
}

static void read_back(void) {
    VkCommandBuffer commands;
    struct buffer fresh = begin_partly_written(&commands);
    vkCmdCopyBuffer(commands, fresh.handle, values.handle, 1, &(VkBufferCopy){0, 0, fresh.size});
    run_commands(commands);
}

static void blit(void) {
    VkCommandBuffer commands = begin();
    struct image image = create_image(commands, VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_R8G8B8A8_UNORM,
                                      (VkExtent3D){8, 8, 1}, 1, 2, VK_IMAGE_USAGE_SAMPLED_BIT);
    vkCmdBlitImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                   &(VkImageBlit){whole_level(&image, 0, 0).imageSubresource,
                                  {{0, 0, 0}, {8, 8, 1}},
                                  whole_level(&image, 1, 0).imageSubresource,
                                  {{0, 0, 0}, {4, 4, 1}}},
                   VK_FILTER_LINEAR);
    run_commands(commands);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"dispatches", dispatches}, {"secondary", long_and_secondary},
                 {"copies", copies},         {"images", images},
                 {"semaphores", semaphores}, {"events", events},
                 {"queries", queries},       {"overrun", overrun},
                 {"written", written},       {"unwritten", unwritten},
                 {"read-back", read_back},   {"blit", blit}};
    start_vulkan(count > 1 && !strcmp(words[1], "robust"));
    values = create_buffer(COUNT * sizeof *numbers);
    numbers = values.data;
    set = create_set(&(VkDescriptorType){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, 1, &layout);
    bind_buffer(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                (VkDescriptorBufferInfo){values.handle, 0, VK_WHOLE_SIZE});
    pipeline = create_compute_pipeline("add.spv", layout);
    for (int word = 1; word < count; word++) {
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            if (strcmp(words[word], parts[i].name) != 0)
                continue;
            memset(numbers, 0, values.size);
            parts[i].run();
            printf("%s\n", parts[i].name);
        }
    }
    return 0;
}
