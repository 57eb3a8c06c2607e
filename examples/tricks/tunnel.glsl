// Tunnel: a depth and an angle for each pixel index a flat picture.
// After "Demo Tricks: Tunnel Effects". On Shadertoy, paste this into the Image tab.

const float TAU = 6.2831853;
const float AROUND = 24.0; // tiles round the tube; the pattern is 8 wide, so only a multiple of 8 has no seam
const float ALONG = 3.0;   // tiles in one radius along it
const float SPEED = 1.2;   // radii a second
const float SPIN = 0.02;   // turns a second
const float LENS = 0.7;    // the focal length, in picture heights
const float FOG = 0.24;    // for each radius of depth

// Bevelled tiles in two colours, one to a unit. `blur` is a pixel's size in tiles. Any picture that repeats will do.
vec3 picture(vec2 place, float blur) {
    vec2 tile = floor(place);
    vec2 within = fract(place) - 0.5;
    float inside = 0.46 - max(abs(within.x), abs(within.y));
    bool is_lit = mod(tile.x + tile.y, 8.0) < 2.0; // spirals
    vec3 paint = is_lit ? vec3(1.3, 0.62, 0.2) : vec3(0.1, 0.42, 0.62) * (1.0 + 0.4 * mod(tile.x + tile.y, 2.0));
    float bevel = 0.6 + 0.4 * smoothstep(0.0, 0.14, inside) + 0.4 * within.y;
    return paint * bevel * smoothstep(-blur, blur, inside);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 centre = 0.12 * vec2(sin(0.5 * iTime), 0.5 * sin(0.7 * iTime));
    vec2 place = (pixel - 0.5 * iResolution.xy) / iResolution.y - centre;

    // THE TRICK: perspective divides by depth, so a wall 1 from the axis shows at LENS / depth from the centre.
    // Turned round, that gives each pixel's depth. The depth is the picture's row, and the angle its column.
    float depth = LENS / max(length(place), 1e-3);
    float angle = atan(place.y, place.x) / TAU;
    vec2 on_wall = vec2(AROUND * (angle + SPIN * iTime), ALONG * (depth + SPEED * iTime));
    vec3 wall = picture(on_wall, ALONG * fwidth(depth) + 1e-3);

    // Fog hides the far end, where the tiles are smaller than pixels.
    colour = vec4(wall * exp(-pow(FOG * depth, 2.0)), 1.0);
}
