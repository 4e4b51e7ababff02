void main() {
    vec2 place = v_tex_coord + u_strength * 0.05 * sin(9.0 * v_tex_coord.yx + u_time);
    gl_FragColor = mix(texture2D(u_texture, place), u_color, 0.3);
}
