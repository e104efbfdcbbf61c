// What the HIP test programs share. Each compares the device's answers with host code.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <vector>

static int failures;

#define EXPECT(condition)  \
    ((condition) ? (void)0 \
                 : (void)(failures++, printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition)))
#define OK(call) EXPECT((call) == hipSuccess)

// A copy of host values on the device.
template <typename T> struct Device {
    T *data = nullptr;
    size_t count;

    explicit Device(const std::vector<T> &values) : count(values.size()) {
        OK(hipMalloc(&data, count * sizeof(T)));
        OK(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    explicit Device(size_t size) : Device(std::vector<T>(size)) {
    }
    Device(const Device &) = delete;
    ~Device() {
        OK(hipFree(data));
    }

    std::vector<T> read() const {
        std::vector<T> values(count);
        OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }
};

static int verdict() {
    puts(failures ? "failed" : "passed");
    return failures ? 10 : 0;
}
