#version 330
in vec3 a_normal;
in vec2 a_texcoord;
in vec4 a_position;
out mat2 spin;
out vec2 uv;
out vec3 normal;

// The first cube is nearer, and lies where Metal would clip GL's depths.
void main() {
    spin = mat2(0.8, 0.6, -0.6, 0.8);
    vec3 p = 0.4 * a_position.xyz;
    p.xz = spin * p.xz;
    p.yz = spin * p.yz;
    p += vec3(0.5, 0.2, -0.6) * float(gl_InstanceID) + vec3(-0.3, -0.1, 0.4);
    gl_Position = vec4(p.xy, -0.5 * p.z, 1.0 - 0.2 * p.z);
    uv = a_texcoord;
    normal = a_normal;
}
