#version 450
layout(local_size_x = 8, local_size_y = 8, local_size_z = 8) in;
layout(rgba8) uniform writeonly image3D volume;

void main() {
    uvec3 at = gl_GlobalInvocationID;
    imageStore(volume, ivec3(at), unpackUnorm4x8((at.x + 8u * at.y + 64u * at.z + 1u) * 2654435761u));
}
