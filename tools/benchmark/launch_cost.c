// The baseline of python_launch.py: launches one wave of saxpy many times through the library, on buffers
// that stay allocated, and prints the CPU seconds for each launch.
#include <gcnsim/gcnsim.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void need(gcnsim_status status, const gcnsim_error *error) {
    if (status != GCNSIM_OK) {
        fprintf(stderr, "launch_cost: %s\n", error->message);
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: launch_cost SAXPY.hsaco CHECKS COUNT\n", stderr);
        return 2;
    }
    gcnsim_error error;
    gcnsim_code_object *object;
    const gcnsim_kernel *kernel;
    gcnsim_simulator *simulator;
    gcnsim_buffer x, y;
    float a = 2.5F;
    uint32_t n = GCNSIM_LANES;
    need(gcnsim_code_object_open_file(argv[1], NULL, &object, &error), &error);
    need(gcnsim_find_kernel(object, "saxpy", &kernel, &error), &error);
    need(gcnsim_simulator_create(&simulator, &error), &error);
    need(gcnsim_set_checks(simulator, argv[2], &error), &error);
    need(gcnsim_allocate(simulator, n * sizeof a, "x", &x, &error), &error);
    need(gcnsim_allocate(simulator, n * sizeof a, "y", &y, &error), &error);
    gcnsim_argument arguments[] = {
        {&x.address, sizeof x.address}, {&y.address, sizeof y.address}, {&a, sizeof a}, {&n, sizeof n}};
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {n}, .arguments = arguments, .argument_count = 4};
    need(gcnsim_launch(simulator, kernel, &options, NULL, &error), &error);

    long count = strtol(argv[3], NULL, 10);
    clock_t start = clock();
    for (long i = 0; i < count; i++)
        need(gcnsim_launch(simulator, kernel, &options, NULL, &error), &error);
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / (double)count);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    return 0;
}
