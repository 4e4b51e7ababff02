layout(local_size_x = 8) in;
buffer total { uint sum; };
void main() { sum += gl_LocalInvocationIndex; }
