// What quad_vertex.glsl hands on.

in vec2 fx_uv;
in vec2 fx_surface;
