// Trails: drifting Bezier curves are added to a canvas that scrolls, blurs and fades.
// After "SmokeFX - An experiment with Bezier Curves" by Andreas, 2010.
// On Shadertoy, paste this into Buffer A, set iChannel0 to Buffer A there and in Image, and make Image:
//     void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / iResolution.xy); }
// iChannel0: self

const vec2 SCROLL = vec2(0.002, 0.0); // picture widths a frame
const float BLUR = 0.0006;            // picture heights a frame
const float KEPT = 0.991;             // the share of the light that outlasts a frame
const float WIDTH = 0.004;            // half a line's, in picture heights
const float INK = 0.3;                // the light that a line adds in a frame

// The height of a cubic Bezier curve at t, from 0 to 1 across the picture. Its four control points drift up and down.
float curve(float t, float wave) {
    vec4 phases = vec4(0.5, 0.71, 0.59, 0.43) * iTime + vec4(0.0, 2.0, 5.0, 1.0) + wave * vec4(2.1, 1.1, 1.4, 2.6);
    vec4 points = 0.5 + vec4(0.25, 0.9, 0.9, 0.25) * sin(phases);
    float s = 1.0 - t;
    return dot(points, vec4(s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;

    // THE TRICK: the canvas is never cleared. The last frame is scrolled, blurred and faded, and the curves are added.
    vec2 from = uv - SCROLL;
    vec2 apart = vec2(0.0, BLUR);
    vec3 canvas = KEPT * 0.5 * (texture(iChannel0, from - apart).rgb + texture(iChannel0, from + apart).rgb);

    for (float wave = 0.0; wave < 3.0; wave++) {
        float off_line = (uv.y - curve(uv.x, wave)) / WIDTH;
        vec3 tint = 0.55 + 0.45 * cos(vec3(3.6, 1.8, 0.6) + 1.3 * wave + 1.5 * uv.x);
        float ends = smoothstep(0.0, 0.1, uv.x);
        canvas += INK * tint * ends * exp(-off_line * off_line) * (1.0 - canvas); // screened, so it never clips
    }
    colour = vec4(canvas, 1.0);
}
