// The device's file, and the table of its ioctls. Their structures are those of Linux's drm.h and
// amdgpu_drm.h.
#include "vulkan/kernel/internal.h"

#include "host/base/file.h"

#include <string.h>
#include <sys/stat.h>

struct kernel kernel = {
    .file = -1, .lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, .change = PTHREAD_COND_INITIALIZER};

static struct stat identity;

gcnsim_status start_kernel(const struct kernel_options *options, gcnsim_error *error) {
    struct file file;
    TRY(find_chip(options->target, &kernel.chip, error));
    TRY(create_memory_file(&file, error));
    kernel.options = *options;
    kernel.file = file.descriptor;
    fstat(kernel.file, &identity);
    return GCNSIM_OK;
}

bool is_device_file(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && status.st_dev == identity.st_dev && status.st_ino == identity.st_ino;
}

int refuse_request(const char *what) {
    gcnsim_error error;
    refuse(&error, "%s is not implemented", what);
    kernel.options.report_failure(GCNSIM_UNSUPPORTED, &error);
    return EINVAL;
}

// The caller asks twice: for the length, and then with room for the text.
static void give_text(char *room, __kernel_size_t *length, const char *text) {
    for (size_t i = 0; room && i < *length && text[i]; i++)
        room[i] = text[i];
    *length = strlen(text);
}

// The newest Mesa needs at least version 3.54, that of Linux 6.6.
static int get_version(void *data) {
    struct drm_version *version = data;
    version->version_major = 3;
    version->version_minor = 54;
    version->version_patchlevel = 0;
    give_text(version->name, &version->name_len, "amdgpu");
    give_text(version->date, &version->date_len, "0");
    give_text(version->desc, &version->desc_len, "gcnsim");
    return 0;
}

static int get_capability(void *data) {
    struct drm_get_cap *request = data;
    request->value =
        request->capability == DRM_CAP_SYNCOBJ || request->capability == DRM_CAP_SYNCOBJ_TIMELINE;
    return 0;
}

static int accept_request(void *data) {
    (void)data;
    return 0;
}

// Mesa tries this to learn whether it may drive a display.
static int deny_request(void *data) {
    (void)data;
    return EACCES;
}

static int refuse_sharing(void *data) {
    (void)data;
    return refuse_request("sharing memory through a file descriptor");
}

static const struct {
    unsigned long request;
    ioctl_handler *serve;
} handlers[] = {
    {DRM_IOCTL_VERSION, get_version},
    {DRM_IOCTL_GET_CLIENT, accept_request},
    {DRM_IOCTL_GET_CAP, get_capability},
    {DRM_IOCTL_AUTH_MAGIC, deny_request},
    {DRM_IOCTL_GEM_CLOSE, close_buffer},
    {DRM_IOCTL_PRIME_HANDLE_TO_FD, refuse_sharing},
    {DRM_IOCTL_PRIME_FD_TO_HANDLE, refuse_sharing},
    {DRM_IOCTL_SYNCOBJ_CREATE, create_syncobj},
    {DRM_IOCTL_SYNCOBJ_DESTROY, destroy_syncobj},
    {DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, export_sync_file},
    {DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, import_sync_file},
    {DRM_IOCTL_SYNCOBJ_WAIT, wait_for_syncobjs},
    {DRM_IOCTL_SYNCOBJ_RESET, reset_syncobjs},
    {DRM_IOCTL_SYNCOBJ_SIGNAL, signal_syncobjs},
    {DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, wait_for_points},
    {DRM_IOCTL_SYNCOBJ_QUERY, query_points},
    {DRM_IOCTL_SYNCOBJ_TRANSFER, transfer_fence},
    {DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, signal_points},
    {DRM_IOCTL_AMDGPU_GEM_CREATE, create_buffer},
    {DRM_IOCTL_AMDGPU_GEM_MMAP, find_buffer_offset},
    {DRM_IOCTL_AMDGPU_GEM_USERPTR, create_user_buffer},
    {DRM_IOCTL_AMDGPU_GEM_VA, change_mapping},
    {DRM_IOCTL_AMDGPU_GEM_METADATA, accept_request},
    {DRM_IOCTL_AMDGPU_BO_LIST, accept_request},
    {DRM_IOCTL_AMDGPU_VM, accept_request},
    {DRM_IOCTL_AMDGPU_CTX, manage_context},
    {DRM_IOCTL_AMDGPU_CS, submit},
    {DRM_IOCTL_AMDGPU_WAIT_CS, wait_for_submission},
    {DRM_IOCTL_AMDGPU_INFO, query_info},
};

// Structures grow with Linux's versions, so only the number of a request counts, and not its size.
static int serve_locked(unsigned long request, void *data) {
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (_IOC_TYPE(request) == DRM_IOCTL_BASE && _IOC_NR(request) == _IOC_NR(handlers[i].request))
            return handlers[i].serve(data);
    char name[48];
    snprintf(name, sizeof name, "the kernel driver's ioctl 0x%x", (unsigned)_IOC_NR(request));
    return refuse_request(name);
}

int serve_ioctl(unsigned long request, void *data) {
    pthread_mutex_lock(&kernel.lock);
    run_submissions();
    int result = serve_locked(request, data);
    pthread_mutex_unlock(&kernel.lock);
    return result;
}

void resume_submissions(void) {
    pthread_mutex_lock(&kernel.lock);
    run_submissions();
    pthread_mutex_unlock(&kernel.lock);
}

void stop_kernel(void (*finish)(void)) {
    if (pthread_mutex_lock(&kernel.lock) != 0)
        return;
    finish();
    pthread_mutex_unlock(&kernel.lock);
}
