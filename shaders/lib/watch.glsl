// watch(x) is a shader's `print`: the inspector and fx.map("watch") show x for every pixel. It returns x.
// A pass never reads these two variables, so its compiler drops them. A second build of the pass draws them.

vec4 fx_watched = vec4(0.0);     // of a pixel's calls, the last one counts
float fx_watched_channels = 0.0; // 0 where there was none

float watch(float x) { fx_watched = vec4(x, 0, 0, 0); fx_watched_channels = 1.0; return x; }
vec2 watch(vec2 x) { fx_watched = vec4(x, 0, 0); fx_watched_channels = 2.0; return x; }
vec3 watch(vec3 x) { fx_watched = vec4(x, 0); fx_watched_channels = 3.0; return x; }
vec4 watch(vec4 x) { fx_watched = vec4(x); fx_watched_channels = 4.0; return x; }

int watch(int x) { fx_watched = vec4(x, 0, 0, 0); fx_watched_channels = 1.0; return x; }
ivec2 watch(ivec2 x) { fx_watched = vec4(x, 0, 0); fx_watched_channels = 2.0; return x; }
ivec3 watch(ivec3 x) { fx_watched = vec4(x, 0); fx_watched_channels = 3.0; return x; }
ivec4 watch(ivec4 x) { fx_watched = vec4(x); fx_watched_channels = 4.0; return x; }

uint watch(uint x) { fx_watched = vec4(x, 0, 0, 0); fx_watched_channels = 1.0; return x; }
uvec2 watch(uvec2 x) { fx_watched = vec4(x, 0, 0); fx_watched_channels = 2.0; return x; }
uvec3 watch(uvec3 x) { fx_watched = vec4(x, 0); fx_watched_channels = 3.0; return x; }
uvec4 watch(uvec4 x) { fx_watched = vec4(x); fx_watched_channels = 4.0; return x; }

bool watch(bool x) { fx_watched = vec4(x, 0, 0, 0); fx_watched_channels = 1.0; return x; }
bvec2 watch(bvec2 x) { fx_watched = vec4(x, 0, 0); fx_watched_channels = 2.0; return x; }
bvec3 watch(bvec3 x) { fx_watched = vec4(x, 0); fx_watched_channels = 3.0; return x; }
bvec4 watch(bvec4 x) { fx_watched = vec4(x); fx_watched_channels = 4.0; return x; }
