// Lanes take different sides and leave the loop at very different times.
kernel void collatz(global uint *values) {
    uint x = values[get_global_id(0)], steps = 0;
    for (; x > 1 && steps < 1000; steps++) {
        if (x % 2)
            x = 3 * x + 1;
        else
            x /= 2;
    }
    values[get_global_id(0)] = steps;
}
