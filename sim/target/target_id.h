// A processor with the settings that code was built for, as in "gfx90a:sramecc+:xnack-".
#ifndef SIM_TARGET_TARGET_ID_H
#define SIM_TARGET_TARGET_ID_H

#include <gcnsim/status.h>
#include <stdbool.h>

enum { PROCESSOR_NAME_SIZE = 40, TARGET_ID_TEXT_SIZE = 64 };

// Numbered as e_flags has them from code-object version 4.
enum setting { SETTING_ABSENT, SETTING_ANY, SETTING_OFF, SETTING_ON };

struct target_id {
    char processor[PROCESSOR_NAME_SIZE];
    enum setting sram_ecc, xnack;
};

// Skips whatever comes before "-gfx", such as a triple. Returns false if a feature is unknown.
bool target_id_parse(const char *text, struct target_id *id);
void target_id_print(const struct target_id *id, char text[TARGET_ID_TEXT_SIZE]);

// Parses a name from the user, who must ask for a processor that is simulated.
gcnsim_status target_id_from_user(const char *text, struct target_id *id, gcnsim_error *error);

// Whether a feature is on in one and off in the other.
bool settings_conflict(enum setting built, enum setting wanted);

// Returns 0 if code built for `built` cannot run on `wanted`, and otherwise a higher score for a better fit.
unsigned target_id_fit(const struct target_id *built, const struct target_id *wanted);

// Returns the first processor that a generic target covers. Any other name is returned as it is.
const char *first_member(const char *processor);

static inline bool may_be_on(enum setting setting) {
    return setting == SETTING_ANY || setting == SETTING_ON;
}

// The processor that code-object version 2 means by an ISA version such as 8, 0, 3.
void version_2_processor(unsigned major, unsigned minor, unsigned stepping, char name[PROCESSOR_NAME_SIZE]);

struct isa_target;

// Like target_id_from_user, but gives only the processor.
gcnsim_status processor_from_user(const char *text, const struct isa_target **processor, gcnsim_error *error);

#endif
