// The environment variables through which `gcnsim exec` reaches the processes that it starts.
#ifndef HOST_SESSION_ENVIRONMENT_H
#define HOST_SESSION_ENVIRONMENT_H

// Holds the path through which a process opens the shared results.
#define SHARED_RESULTS_VARIABLE "GCNSIM_EXEC"
// Holds the folder of the stand-in for libamdhip64, with a slash at the end.
#define FOLDER_VARIABLE "GCNSIM_EXEC_FOLDER"

#endif
