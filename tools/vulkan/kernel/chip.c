// The device that RADV sees: a chip for each target, and the answers to DRM_AMDGPU_INFO.
#include "vulkan/kernel/internal.h"

#include <gcnsim/runtime.h>
#include <string.h>

// Mesa knows a chip by its family and the range of its external revision, from amdgpu_asic_addr.h.
static const struct chip chips[] = {
    {"gfx600", 6, AMDGPU_FAMILY_SI, 0x05, 0x6798}, // Tahiti
    {"gfx601", 6, AMDGPU_FAMILY_SI, 0x15, 0x6818}, // Pitcairn
    {"gfx602", 6, AMDGPU_FAMILY_SI, 0x3c, 0x6610}, // Oland
    {"gfx700", 7, AMDGPU_FAMILY_KV, 0x01, 0x130f}, // Kaveri
    {"gfx701", 7, AMDGPU_FAMILY_CI, 0x28, 0x67a0}, // Hawaii
    {"gfx702", 7, AMDGPU_FAMILY_CI, 0x28, 0x67b0}, // Hawaii
    {"gfx703", 7, AMDGPU_FAMILY_KV, 0x81, 0x9830}, // Kabini
    {"gfx704", 7, AMDGPU_FAMILY_CI, 0x14, 0x6658}, // Bonaire
    {"gfx705", 7, AMDGPU_FAMILY_KV, 0xa1, 0x9850}, // Mullins
    {"gfx801", 8, AMDGPU_FAMILY_CZ, 0x01, 0x9874}, // Carrizo
    {"gfx802", 8, AMDGPU_FAMILY_VI, 0x14, 0x6939}, // Tonga
    {"gfx803", 8, AMDGPU_FAMILY_VI, 0x50, 0x67df}, // Polaris 10
    {"gfx805", 8, AMDGPU_FAMILY_VI, 0x14, 0x6929}, // Tonga
    {"gfx810", 8, AMDGPU_FAMILY_CZ, 0x61, 0x98e4}, // Stoney
    {"gfx900", 9, AMDGPU_FAMILY_AI, 0x01, 0x687f}, // Vega 10
    {"gfx902", 9, AMDGPU_FAMILY_RV, 0x01, 0x15dd}, // Raven
    {"gfx904", 9, AMDGPU_FAMILY_AI, 0x14, 0x69a0}, // Vega 12
    {"gfx906", 9, AMDGPU_FAMILY_AI, 0x28, 0x66af}, // Vega 20
    {"gfx909", 9, AMDGPU_FAMILY_RV, 0x81, 0x15d8}, // Raven 2
    {"gfx90c", 9, AMDGPU_FAMILY_RV, 0x91, 0x1636}, // Renoir
};

gcnsim_status find_chip(const char *target, const struct chip **chip, gcnsim_error *error) {
    gcnsim_target_info info;
    TRY(gcnsim_describe_target(target, &info, error));
    for (*chip = chips; *chip < chips + COUNT_OF(chips); ++*chip)
        if (!strcmp((*chip)->target, info.processor))
            return GCNSIM_OK;
    refuse(error, "Mesa's Vulkan driver does not compile for %s; choose gfx600 to gfx906, gfx909 or gfx90c",
           target);
    return GCNSIM_UNSUPPORTED;
}

#define HEAP_SIZE (UINT64_C(8) << 30)

// Every chip gets one shader engine with eight compute units and one render backend. Only the size of the
// driver's scratch and of its query results depend on that.
//
// Addresses are low, where Linux has them high from gfx9, so that a pointer and a descriptor hold the same
// number. The driver's own stay below the simulator's fixed addresses, and a large alignment leaves a gap
// after most allocations.
static struct drm_amdgpu_info_device describe_device(void) {
    enum { COMPUTE_UNITS = 8, ALIGNMENT = 64 << 10, FRAGMENT_SIZE = 2 << 20 };
    return (struct drm_amdgpu_info_device){
        .device_id = kernel.chip->pci_id,
        .external_rev = kernel.chip->external_revision,
        .family = kernel.chip->family,
        .num_shader_engines = 1,
        .num_shader_arrays_per_engine = 1,
        .gpu_counter_freq = CLOCK_KHZ,
        .max_engine_clock = CLOCK_KHZ,
        .max_memory_clock = CLOCK_KHZ,
        .cu_active_number = COMPUTE_UNITS,
        .cu_bitmap = {{(1 << COMPUTE_UNITS) - 1}},
        .enabled_rb_pipes_mask = 1,
        .num_rb_pipes = 1,
        .num_hw_gfx_contexts = 8,
        .virtual_address_offset = 1 << 28,
        .virtual_address_max = UINT64_C(1) << (kernel.options.has_wide_addresses ? 47 : 36),
        .virtual_address_alignment = ALIGNMENT,
        .pte_fragment_size = FRAGMENT_SIZE,
        .gart_page_size = 4096,
        .vram_type = AMDGPU_VRAM_TYPE_GDDR5,
        .vram_bit_width = 128,
        .wave_front_size = GCNSIM_LANES,
        .num_shader_visible_vgprs = 256,
        .num_cu_per_sh = COMPUTE_UNITS,
        .num_tcc_blocks = 2,
    };
}

// Mesa's address library expects each mode at the index where Linux has it. gcnsim reads only linear images,
// but the driver must be able to lay out the others.
static uint32_t tile_mode(unsigned index) {
    enum { LINEAR_ALIGNED = 1, THIN_1D = 2, THIN_2D = 4 }; // ARRAY_MODE
    enum { DISPLAY, THIN, DEPTH };                         // MICRO_TILE_MODE
    bool is_gfx6 = kernel.chip->generation == 6;
    bool is_1d = index == (is_gfx6 ? 4U : 5U) || index == 9 || index == 13;
    uint32_t array = index == 8 ? LINEAR_ALIGNED : is_1d ? THIN_1D : THIN_2D;
    uint32_t micro = index < 8 ? DEPTH : index < 13 ? DISPLAY : THIN;
    return array << 2 | micro << (is_gfx6 ? 0 : 22);
}

// Any other register that the driver reads may be zero.
static uint32_t read_register(uint32_t number) {
    enum { GB_ADDR_CONFIG = 0x263e, GB_TILE_MODE0 = 0x2644, TILE_MODES = 32 };
    if (number == GB_ADDR_CONFIG) // two pipes, interleaved at 256 bytes
        return kernel.chip->generation >= 9 ? 0x24000041 : 0x02010001;
    return number - GB_TILE_MODE0 < TILE_MODES ? tile_mode(number - GB_TILE_MODE0) : 0;
}

// As in Linux, a caller with an older structure gets the start of the answer.
static int answer(const struct drm_amdgpu_info *request, const void *value, size_t size) {
    memcpy(user_pointer(request->return_pointer), value, min_u64(size, request->return_size));
    return 0;
}

#define ANSWER(type, ...) answer(request, &(type){__VA_ARGS__}, sizeof(type))

static int answer_registers(const struct drm_amdgpu_info *request) {
    uint32_t *values = user_pointer(request->return_pointer);
    for (uint32_t i = 0; i < request->read_mmr_reg.count && i < request->return_size / sizeof *values; i++)
        values[i] = read_register(request->read_mmr_reg.dword_offset + i);
    return 0;
}

// There is a graphics queue and one compute queue, and no engine for DMA or video.
static int answer_engine(const struct drm_amdgpu_info *request) {
    bool exists =
        request->query_hw_ip.type == AMDGPU_HW_IP_GFX || request->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE;
    if (request->query == AMDGPU_INFO_HW_IP_COUNT)
        return ANSWER(uint32_t, exists);
    return ANSWER(struct drm_amdgpu_info_hw_ip, .hw_ip_version_major = kernel.chip->generation,
                  .ib_start_alignment = 32, .ib_size_alignment = 32, .available_rings = exists);
}

int query_info(void *data) {
    const struct drm_amdgpu_info *request = data;
    const struct drm_amdgpu_heap_info heap = {HEAP_SIZE, HEAP_SIZE, 0, HEAP_SIZE};
    const struct drm_amdgpu_info_device device = describe_device();
    switch (request->query) {
    case AMDGPU_INFO_ACCEL_WORKING: return ANSWER(uint32_t, 1);
    case AMDGPU_INFO_HW_IP_INFO:
    case AMDGPU_INFO_HW_IP_COUNT: return answer_engine(request);
    case AMDGPU_INFO_DEV_INFO: return answer(request, &device, sizeof device);
    case AMDGPU_INFO_READ_MMR_REG: return answer_registers(request);
    // For the oldest firmware, the driver uses the fewest kinds of packet.
    case AMDGPU_INFO_FW_VERSION: return ANSWER(struct drm_amdgpu_info_firmware, 0, 0);
    case AMDGPU_INFO_MEMORY: return ANSWER(struct drm_amdgpu_memory_info, heap, heap, heap);
    case AMDGPU_INFO_VRAM_GTT:
        return ANSWER(struct drm_amdgpu_info_vram_gtt, HEAP_SIZE, HEAP_SIZE, HEAP_SIZE);
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE: return ANSWER(uint64_t, 0);
    case AMDGPU_INFO_TIMESTAMP: return ANSWER(uint64_t, pm4_clock());
    default: return EINVAL; // as from a kernel that is too old for the query
    }
}
