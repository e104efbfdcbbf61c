// What a runtime or a test can tell the checks about memory: which bytes were never written, where a pool's
// blocks lie, and which memory is fine-grained or uncached. Each range must lie within one buffer.
#ifndef GCNSIM_MARKS_H
#define GCNSIM_MARKS_H

#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each dword of never-written memory. It is a NaN as f16, bf16, f32 and f64, and faults as a pointer.
#define GCNSIM_POISON 0xfffbffadU

enum gcnsim_mark_flag {
    GCNSIM_KEEP_CONTENTS = 1, // do not fill the range with poison
    // The caller reads the buffer only after asking gcnsim_find_undefined. So a kernel that merely copies
    // never-written bytes into it gets no warning.
    GCNSIM_DEVICE_ONLY = 2,
    // The host may write the buffer at any time without saying so, as through a mapping. A dword counts as
    // written once it no longer holds poison.
    GCNSIM_HOST_MAPPED = 4,
    GCNSIM_ONLY_POISON = 8, // keep the contents, and mark only the dwords that hold poison
};

// Fills a range with poison, and makes the uninit check treat it as never written. From then on the check
// follows each byte of that buffer from launch to launch. Turning the check off forgets all such marks.
gcnsim_status gcnsim_mark_undefined(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                    unsigned flags, gcnsim_error *error);

// Call one of these three after writing such a buffer from the host. They ignore any other memory.
void gcnsim_mark_defined(gcnsim_simulator *simulator, uint64_t address, size_t size);
// After a copy between guest addresses, which may overlap.
void gcnsim_mark_copied(gcnsim_simulator *simulator, uint64_t to, uint64_t from, size_t size);
// For writes that the caller cannot see. Each dword that no longer holds poison counts as written.
void gcnsim_mark_changed(gcnsim_simulator *simulator, uint64_t address, size_t size);

// The first run of uninitialised bytes in a range, counted from `address`. It is empty if there is none.
gcnsim_range gcnsim_find_undefined(const gcnsim_simulator *simulator, uint64_t address, size_t size);

// A pool allocator marks its whole buffer as unused, each block that it gives out as a block, and each that
// it takes back as unused again. The bounds check then reports accesses to unused parts, and from one block
// into another. A new mark replaces those that it overlaps.
gcnsim_status gcnsim_mark_unused(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                 gcnsim_error *error);
gcnsim_status gcnsim_mark_block(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                gcnsim_error *error);

// Says whether the pages of a range are fine-grained, for the atomic check. A new buffer is not.
void gcnsim_mark_fine_grained(gcnsim_simulator *simulator, uint64_t address, size_t size,
                              bool is_fine_grained);

// Says that no cache holds the buffer at this address. The race check then asks for waits, but for no
// write-back or invalidation.
void gcnsim_mark_uncached(gcnsim_simulator *simulator, uint64_t address);

#ifdef __cplusplus
}
#endif

#endif
