// Sync objects, which carry Vulkan's fences and semaphores. Submissions finish in order, so an object needs
// to remember only its newest fence.
#include "vulkan/kernel/internal.h"

#include <sys/eventfd.h>

struct syncobj {
    bool exists, has_fence;
    uint64_t fence, point;  // the newest
    uint64_t earlier_point; // the highest that had been signalled when that fence came
};

// A handle is an index plus 1.
static LIST(struct syncobj) objects;
static LIST(uint32_t) free_handles;

static struct syncobj *find_object(uint32_t handle) {
    return handle - 1 < objects.count && objects.items[handle - 1].exists ? &objects.items[handle - 1] : NULL;
}

static uint64_t signalled_point(const struct syncobj *object) {
    return object->fence <= kernel.finished ? object->point : object->earlier_point;
}

int attach_fence(uint32_t handle, uint64_t point, uint64_t fence) {
    struct syncobj *object = find_object(handle);
    if (!object)
        return ENOENT;
    *object = (struct syncobj){.exists = true,
                               .has_fence = true,
                               .fence = point ? max_u64(fence, object->fence) : fence,
                               .point = point ? max_u64(point, object->point) : 0,
                               .earlier_point = signalled_point(object)};
    pthread_cond_broadcast(&kernel.change);
    return 0;
}

int create_syncobj(void *data) {
    struct drm_syncobj_create *request = data;
    if (!free_handles.count) {
        LIST_PUSH(objects, (struct syncobj){0});
        LIST_PUSH(free_handles, (uint32_t)objects.count);
    }
    request->handle = free_handles.items[--free_handles.count];
    objects.items[request->handle - 1] =
        (struct syncobj){.exists = true, .has_fence = request->flags & DRM_SYNCOBJ_CREATE_SIGNALED};
    return 0;
}

int destroy_syncobj(void *data) {
    const struct drm_syncobj_destroy *request = data;
    struct syncobj *object = find_object(request->handle);
    if (!object)
        return EINVAL;
    object->exists = false;
    LIST_PUSH(free_handles, request->handle);
    return 0;
}

// The objects of one request.
struct point_list {
    const uint32_t *handles;
    uint64_t *points; // NULL for binary objects
    uint32_t count;
};

static bool all_exist(struct point_list list) {
    for (uint32_t i = 0; i < list.count; i++)
        if (!find_object(list.handles[i]))
            return false;
    return true;
}

int reset_syncobjs(void *data) {
    const struct drm_syncobj_array *request = data;
    struct point_list list = {user_pointer(request->handles), NULL, request->count_handles};
    if (!all_exist(list))
        return ENOENT;
    for (uint32_t i = 0; i < list.count; i++)
        *find_object(list.handles[i]) = (struct syncobj){.exists = true};
    return 0;
}

static int signal_all(struct point_list list) {
    if (!all_exist(list))
        return ENOENT;
    for (uint32_t i = 0; i < list.count; i++)
        attach_fence(list.handles[i], list.points ? list.points[i] : 0, 0);
    return 0;
}

int signal_syncobjs(void *data) {
    const struct drm_syncobj_array *request = data;
    return signal_all((struct point_list){user_pointer(request->handles), NULL, request->count_handles});
}

int signal_points(void *data) {
    const struct drm_syncobj_timeline_array *request = data;
    return signal_all((struct point_list){user_pointer(request->handles), user_pointer(request->points),
                                          request->count_handles});
}

int query_points(void *data) {
    const struct drm_syncobj_timeline_array *request = data;
    struct point_list list = {user_pointer(request->handles), user_pointer(request->points),
                              request->count_handles};
    if (!all_exist(list))
        return ENOENT;
    for (uint32_t i = 0; i < list.count; i++) {
        const struct syncobj *object = find_object(list.handles[i]);
        list.points[i] =
            request->flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED ? object->point : signalled_point(object);
    }
    return 0;
}

static bool is_submitted(const struct syncobj *object, uint64_t point) {
    return object->has_fence && object->point >= point;
}

static bool is_signalled(const struct syncobj *object, uint64_t point) {
    return point ? signalled_point(object) >= point : object->has_fence && object->fence <= kernel.finished;
}

// Returns EAGAIN if the wait is not over.
static int try_wait(struct point_list list, uint32_t flags, uint32_t *first_ready) {
    uint32_t ready = 0;
    if (!all_exist(list))
        return ENOENT;
    for (uint32_t i = list.count; i--;) {
        const struct syncobj *object = find_object(list.handles[i]);
        uint64_t point = list.points ? list.points[i] : 0;
        if (!is_submitted(object, point) &&
            !(flags & (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)))
            return EINVAL;
        if (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE ? is_submitted(object, point)
                                                          : is_signalled(object, point)) {
            *first_ready = i;
            ready++;
        }
    }
    return ready == list.count || (ready && !(flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL)) ? 0 : EAGAIN;
}

static int wait(struct point_list list, uint32_t flags, int64_t deadline, uint32_t *first_ready) {
    int result;
    while ((result = try_wait(list, flags, first_ready)) == EAGAIN)
        if (!wait_for_change(deadline < 0 ? 0 : (uint64_t)deadline))
            return ETIME;
    return result;
}

int wait_for_syncobjs(void *data) {
    struct drm_syncobj_wait *request = data;
    return wait((struct point_list){user_pointer(request->handles), NULL, request->count_handles},
                request->flags, request->timeout_nsec, &request->first_signaled);
}

int wait_for_points(void *data) {
    struct drm_syncobj_timeline_wait *request = data;
    return wait((struct point_list){user_pointer(request->handles), user_pointer(request->points),
                                    request->count_handles},
                request->flags, request->timeout_nsec, &request->first_signaled);
}

int transfer_fence(void *data) {
    const struct drm_syncobj_transfer *request = data;
    const struct syncobj *source = find_object(request->src_handle);
    if (!source || !is_submitted(source, request->src_point))
        return source ? EINVAL : ENOENT;
    return attach_fence(request->dst_handle, request->dst_point,
                        is_signalled(source, request->src_point) ? 0 : source->fence);
}

// RADV moves fences between sync objects through sync files. Such a file stands for all that has been
// submitted, which includes any fence that was merged into it.
int export_sync_file(void *data) {
    struct drm_syncobj_handle *request = data;
    if (!(request->flags & DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE))
        return refuse_request("sharing a fence or a semaphore through a file descriptor");
    request->fd = eventfd(1, EFD_CLOEXEC);
    return request->fd < 0 ? errno : 0;
}

int import_sync_file(void *data) {
    const struct drm_syncobj_handle *request = data;
    if (!(request->flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE))
        return refuse_request("sharing a fence or a semaphore through a file descriptor");
    return attach_fence(request->handle, 0, kernel.submitted);
}
