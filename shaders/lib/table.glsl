// A table holds a smooth field on a coarser grid than the picture. Its outer cells lie on the
// picture's very edge, so that interpolation never runs out of grid.

flat in vec2 last_cell;
flat in vec2 cell_size; // in the table's own uv

vec2 uvOfCell(vec2 cell) { return cell / last_cell; }
vec2 cellOfUv(vec2 uv) { return uv * last_cell; }

vec4 lookUp(sampler2D table, vec2 cell) {
    return texture(table, (cell + 0.5) * cell_size);
}

// The mipmap level for a texture coordinate in a table. `texels` is the texture's size over the pixels in a cell.
float mipLevel(vec2 place, vec2 texels) {
    const float SHARPEN = 0.6; // levels; going by the longer side of a pixel's footprint alone blurs too much
    vec2 across = dFdx(place) * texels, up = dFdy(place) * texels;
    return 0.5 * log2(max(dot(across, across), dot(up, up)) + 1e-6) - SHARPEN;
}
