// A 3x3 binomial blur of a byte image. Neighbours beyond the border are left out.
kernel void blur(global const uchar *in, global uchar *out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    uint sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height)
                sum += in[(y + dy) * width + x + dx] * (dx ? 1 : 2) * (dy ? 1 : 2);
    out[y * width + x] = (sum + 8) / 16;
}
