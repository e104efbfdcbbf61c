// Loads RADV, and points its imports of libdrm's device listing, and libdrm's import of ioctl, at the
// stand-in. Unlike LD_PRELOAD, that works whatever else the process has loaded, and affects no other process.
// RADV opens only the nodes that the listing gives it, so it never reaches a real GPU.
#include "vulkan/kernel/internal.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#define LIBRARY_VARIABLE "GCNSIM_RADV"

static char node_path[32];
static char *nodes[DRM_NODE_MAX] = {node_path, node_path, node_path};
static drmPciBusInfo bus;
static drmPciDeviceInfo pci = {.vendor_id = 0x1002};
static drmDevice device = {nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {.pci = &bus}, {.pci = &pci}};

static int list_devices(uint32_t flags, drmDevicePtr *devices, int room) {
    (void)flags;
    if (devices && room > 0)
        devices[0] = &device;
    return 1;
}

static int describe_device(int file, uint32_t flags, drmDevicePtr *result) {
    (void)flags;
    *result = &device;
    return is_device_file(file) ? 0 : -ENODEV;
}

static void keep_devices(void) {
}

static int filter_ioctl(int file, unsigned long request, void *data) {
    if (!is_device_file(file))
        return ioctl(file, request, data);
    int failure = serve_ioctl(request, data);
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

typedef void any_function(void);

struct import {
    const char *name;
    any_function *replacement;
};

// glibc has added the library's base to the pointers of its dynamic section on most processors.
static uintptr_t dynamic_value(const struct link_map *library, ElfW(Sxword) tag, bool is_pointer) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val +
                   (is_pointer && entry->d_un.d_val < library->l_addr ? library->l_addr : 0);
    return 0;
}

// The dynamic linker may have made the table read-only. It stays writable, since it may share a page with
// data.
static bool overwrite(uintptr_t slot, any_function *function) {
    uintptr_t page_size = (uintptr_t)getpagesize();
    if (mprotect((void *)(slot & -page_size), page_size, PROT_READ | PROT_WRITE) != 0)
        return false;
    *(any_function **)slot = function;
    return true;
}

// Returns whether the library imports the function, and now calls the replacement instead.
static bool redirect(void *handle, struct import import) {
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    struct link_map *library;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) != 0)
        return false;
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_value(library, DT_SYMTAB, true);
    const char *names = (const char *)dynamic_value(library, DT_STRTAB, true);
    bool is_found = false;
    for (size_t table = 0; symbols && names && table < COUNT_OF(tables); table++) {
        const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic_value(library, tables[table][0], true);
        size_t count =
            relocations ? dynamic_value(library, tables[table][1], false) / sizeof *relocations : 0;
        for (size_t i = 0; i < count; i++) {
            size_t symbol = ELF64_R_SYM(relocations[i].r_info);
            if (!symbol || strcmp(names + symbols[symbol].st_name, import.name) != 0)
                continue;
            if (!overwrite(library->l_addr + relocations[i].r_offset, import.replacement))
                return false;
            is_found = true;
        }
    }
    return is_found;
}

static bool redirect_all(void *driver) {
    const struct import filter = {"ioctl", (any_function *)filter_ioctl};
    redirect(driver, filter);
    redirect(driver, (struct import){"drmGetDevice2", (any_function *)describe_device});
    redirect(driver, (struct import){"drmFreeDevice", keep_devices});
    return redirect(driver, (struct import){"drmGetDevices2", (any_function *)list_devices}) &&
           redirect(driver, (struct import){"drmFreeDevices", keep_devices}) &&
           redirect(dlopen("libdrm.so.2", RTLD_NOW | RTLD_NOLOAD), filter);
}

gcnsim_status load_radv(const struct kernel_options *options, struct radv *radv, gcnsim_error *error) {
    const char *chosen = getenv(LIBRARY_VARIABLE);
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s", chosen && *chosen ? chosen : "libvulkan_radeon.so");
    TRY(start_kernel(options, error));
    snprintf(node_path, sizeof node_path, "/proc/self/fd/%d", kernel.file);
    pci.device_id = kernel.chip->pci_id;
    // With either of these, RADV would take a device that is not the target, or that runs nothing.
    unsetenv("RADV_FORCE_FAMILY");
    unsetenv("AMD_FORCE_FAMILY");
    setenv("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true", false); // which RADV gives for gfx6 and gfx7
    void *driver = dlopen(name, RTLD_NOW);
    if (!driver)
        return refuse(error,
                      "cannot load Mesa's Vulkan driver RADV (%s); install mesa-vulkan-drivers, or "
                      "set " LIBRARY_VARIABLE " to the path of libvulkan_radeon.so",
                      dlerror());
    *radv = (struct radv){dlsym(driver, "vk_icdNegotiateLoaderICDInterfaceVersion"),
                          dlsym(driver, "vk_icdGetInstanceProcAddr"),
                          dlsym(driver, "vk_icdGetPhysicalDeviceProcAddr")};
    if (!radv->negotiate_version || !radv->find_instance_function || !redirect_all(driver))
        return refuse(
            error, "'%s' is not a Vulkan driver that finds its devices through libdrm, as RADV does", name);
    return GCNSIM_OK;
}
