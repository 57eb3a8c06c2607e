// Smoke: a wind map displaces a smoke image into itself, frame after frame.
// After "Flash Smoke Effect using DisplacementMapFilter" by Rob Muller, 2009.
// On Shadertoy, paste this into Buffer A, set iChannel0 to Buffer A there and in Image, and make Image:
//     void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / iResolution.xy); }
// iChannel0: self

const float STEP = 1.0 / 60.0; // seconds in a frame
const float UPDRAFT = 0.2;     // picture heights a second
const float EDDIES = 0.17;     // the speed of the largest eddies, in the same unit
const float KEPT = 0.997;      // the share of the smoke that outlasts a frame
const float BRUSH = 0.07;      // picture heights

// The wind map: an updraft, and waves of five sizes that each blow along their own crests, which makes eddies.
// The article has the pointer paint this map instead.
vec2 wind(vec2 place) {
    vec2 velocity = vec2(0.0, UPDRAFT);
    for (float i = 1.0; i <= 5.0; i++) {
        vec2 heading = vec2(cos(2.4 * i), sin(2.4 * i));
        float wave = sin(5.0 * pow(1.5, i) * dot(heading, place - vec2(0.0, UPDRAFT * iTime)) + 0.15 * i * iTime);
        velocity += EDDIES * pow(0.85, i) * wave * vec2(-heading.y, heading.x);
    }
    return velocity;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 place = pixel / iResolution.y;

    // THE TRICK: each pixel takes the smoke that lay one step upwind of it in the last frame.
    vec2 upwind = (place - wind(place) * STEP) * iResolution.y / iResolution.xy;
    vec3 smoke = KEPT * texture(iChannel0, upwind).rgb;
    if (pixel.y < 1.0) smoke = vec3(0.0); // the air that comes in from below is clear

    // Three sources add fresh smoke, in streaks that the wind draws out. A pressed mouse moves the middle one.
    for (float i = -1.0; i <= 1.0; i++) {
        vec2 source = vec2(iResolution.x / iResolution.y * (0.5 + 0.22 * i) + 0.06 * sin(1.3 * iTime + 2.0 * i), 0.05);
        if (i == 0.0 && iMouse.z > 0.0) source = iMouse.xy / iResolution.y;
        vec3 dye = vec3(0.75, 0.8, 0.95) + i * vec3(0.55, -0.15, -0.35);
        vec2 offset = (place - source) / BRUSH;
        float streaks = 0.55 + 0.45 * sin(9.0 * offset.x + 2.0 * sin(5.0 * offset.x + iTime));
        smoke = mix(smoke, dye * streaks, 0.3 * exp(-offset.x * offset.x - 9.0 * offset.y * offset.y));
    }
    colour = vec4(smoke, 1.0);
}
