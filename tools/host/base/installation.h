// Finding gcnsim's other programs and libraries, in a build tree or where it is installed.
#ifndef HOST_BASE_INSTALLATION_H
#define HOST_BASE_INSTALLATION_H

#include <gcnsim/status.h>
#include <limits.h>

// Resolves `name` against the folder of the running program.
gcnsim_status find_beside_program(const char *name, char path[PATH_MAX], gcnsim_error *error);

// Finds a file that is installed in gcnsim's library folder, and built in `build_folder`. The variable
// GCNSIM_LIBRARY_FOLDER names the folder for a program that is not gcnsim, such as Python.
gcnsim_status find_installed(const char *build_folder, const char *name, char path[PATH_MAX],
                             gcnsim_error *error);

// For a front end that lives in another program: names the gcnsim program that the others count from. Call it
// once, before any of them.
void set_program_path(const char *path);

#endif
