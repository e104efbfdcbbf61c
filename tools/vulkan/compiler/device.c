// Creates RADV's device, with every feature that it has. The Vulkan loader is not used, so no layer and no
// other driver is loaded.
#include "vulkan/compiler/compiler.h"

#include <vulkan/vk_icd.h>

// The driver goes on after an error in SPIR-V, and crashes.
static VkBool32 report(VkDebugReportFlagsEXT flags, VkDebugReportObjectTypeEXT type, uint64_t object,
                       size_t location, int32_t code, const char *layer, const char *message, void *context) {
    (void)type, (void)object, (void)location, (void)code, (void)layer, (void)context;
    gcnsim_error error;
    if (flags & VK_DEBUG_REPORT_ERROR_BIT_EXT) {
        fprintf(stderr, "%s\n", message);
        reply_with_failure(refuse(&error, "Mesa's driver cannot compile the shader"), &error);
    }
    return VK_FALSE;
}

static void create_instance(struct job *job) {
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "gcnsim",
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application, .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_REPORT_EXTENSION_NAME}};
    const VkDebugReportCallbackCreateInfoEXT callback = {
        VK_STRUCTURE_TYPE_DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT, .flags = VK_DEBUG_REPORT_ERROR_BIT_EXT,
        .pfnCallback = report};
    VkInstance instance;
    CHECKED(job, vkCreateInstance, &info, NULL, &instance);
    job->instance = instance;
    CHECKED(job, vkCreateDebugReportCallbackEXT, instance, &callback, NULL, &(VkDebugReportCallbackEXT){0});
}

void create_device(struct job *job, const struct radv *radv) {
    // Before version 23.1, Mesa has pipeline libraries only on request.
    const char *tests = getenv("RADV_PERFTEST");
    setenv("RADV_PERFTEST", format_text("gpl,%s", tests ? tests : ""), true);
    ((PFN_vkNegotiateLoaderICDInterfaceVersion)radv->negotiate_version)(&(uint32_t){5});
    job->find_function = (PFN_vkGetInstanceProcAddr)radv->find_instance_function;
    create_instance(job);

    VkPhysicalDevice physical;
    uint32_t count = 1;
    CHECKED(job, vkEnumeratePhysicalDevices, job->instance, &count, &physical);
    check_result(count ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "vkEnumeratePhysicalDevices");

    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
    VkPhysicalDeviceVulkan13Features of_1_3 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                               .pNext = &libraries};
    VkPhysicalDeviceVulkan12Features of_1_2 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                               .pNext = &of_1_3};
    VkPhysicalDeviceVulkan11Features of_1_1 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                               .pNext = &of_1_2};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &of_1_1};
    CALL(job, vkGetPhysicalDeviceFeatures2, physical, &features);
    features.features.robustBufferAccess = of_1_3.robustImageAccess = job->request->is_robust;

    static const char *const extensions[] = {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                             VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME};
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = job->request->stage == GCNSIM_STAGE_COMPUTE ? 0 : COUNT_OF(extensions),
        .ppEnabledExtensionNames = extensions};
    CHECKED(job, vkCreateDevice, physical, &info, NULL, &job->device);
}
