uniform sampler2D cells;
void main() { gl_FragColor = vec4(texelFetch(cells, ivec2(gl_FragCoord.xy), 0).rgb, 1.0); }
