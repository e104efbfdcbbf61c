// A kernel with a bug, to show a finding: the guard lets work-item n through.
//
//   gcnsim kernels/overrun.cl --grid 1024 --arg out=zeros:u32:1000 --arg n=1000
kernel void overrun(global uint *out, uint n) {
    uint i = get_global_id(0);
    if (i <= n)
        out[i] = i;
}
