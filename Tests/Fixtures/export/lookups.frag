#version 330
// Reads a picture past its edges, by texel, and through a function's parameter.
uniform sampler2D photo;
in vec2 v_texcoord;
out vec4 colour;

vec4 look(sampler2D picture, vec2 uv) { return texture(picture, uv); }

void main() {
    vec2 p = v_texcoord;
    vec2 size = vec2(textureSize(photo, 0));
    vec4 seam = look(photo, (4.0 * p - 2.0) / size);
    vec4 tiled = textureLodOffset(photo, 3.0 * p - 1.0, 0.0, ivec2(2, -3));
    vec4 texel = texelFetch(photo, ivec2(gl_FragCoord.xy) * 3, 0);
    colour = vec4(seam.r, tiled.g, texel.b, 1.0);
}
