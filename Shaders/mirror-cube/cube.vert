#version 330
// x right, y down, z toward the viewer. Faces count right, left, top, bottom, front, back.

uniform vec2 u_resolution;
uniform float size;
uniform float pitch;
uniform float turn;
uniform float eye_distance;
uniform bool perspective;
#if defined(ONE_FACE) || defined(REFLECTED)
uniform int mirror;
uniform float side;
#endif

in vec3 a_position;
in vec3 a_normal;
// On the face as it is seen from inside the cube, upright.
out vec2 v_texcoord;
flat out int v_face;

const vec3 normals[6] = vec3[](vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, -1, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, -1));
const vec3 ups[6] = vec3[](vec3(0, -1, 0), vec3(0, -1, 0), vec3(0, 0, 1), vec3(0, 0, -1), vec3(0, -1, 0), vec3(0, -1, 0));

void main() {
    // The mesh has y up.
    vec3 p = a_position * vec3(1, -1, 1);
    v_face = int(dot(abs(a_normal), vec3(0, 2, 4))) + int(dot(a_normal, vec3(1)) < 0.0);
    v_texcoord = 0.5 + 0.5 * vec2(dot(p, cross(ups[v_face], normals[v_face])), dot(p, ups[v_face]));
    p *= 0.5 * size;
#ifdef ONE_FACE
    if (v_face != mirror) p = vec3(0.0);
#endif
#ifdef REFLECTED
    p -= 2.0 * (dot(normals[mirror], p) - 0.5 * side) * normals[mirror];
#endif
    p.yz = vec2(p.y * cos(pitch) - p.z * sin(pitch), p.y * sin(pitch) + p.z * cos(pitch));
    p.xz = vec2(p.x * cos(turn) + p.z * sin(turn), -p.x * sin(turn) + p.z * cos(turn));

    // The frame is 400 high at z = 0. In perspective, what is nearer than one unit is clipped, and nothing is too far.
    float w = perspective ? 1.0 - p.z / eye_distance : 1.0;
    vec2 place = vec2(p.x * u_resolution.y / u_resolution.x, -p.y) / 200.0;
    gl_Position = vec4(place, perspective ? w - 2.0 / eye_distance : 0.0, w);
}
