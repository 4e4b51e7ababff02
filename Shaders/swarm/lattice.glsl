// The lattice of bins repeats without end. In an open world, far places share a bin, which costs time and nothing else.

uniform int bins_across;
uniform float bin_side;

ivec2 cellOf(vec2 position) {
    vec2 cell = floor(clamp(position / bin_side + 0.5 * float(bins_across), -1e8, 1e8));
    return (ivec2(cell) + (1 << 27) / bins_across * bins_across) % bins_across;
}

int binAt(ivec2 cell) {
    cell = (cell + bins_across) % bins_across;
    return cell.y * bins_across + cell.x;
}
