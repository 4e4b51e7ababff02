layout(local_size_x = 64) in;
buffer bins { uint bin[]; };
shared float values[64];
void main() {
    uint i = gl_LocalInvocationIndex;
    values[i] = sin(0.37 * float(gl_GlobalInvocationID.x));
    barrier();
    atomicAdd(bin[uint(15.9 + 7.9 * (values[i] + values[63u - i]))], 1u);
}
