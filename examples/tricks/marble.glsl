// Marble: scrolling clouds and a sine wobble bend a picture that never moves.
// After "Interesting Cloud/Marble Effect" by Zyrax/Obscure. On Shadertoy, paste this into the Image tab.

const float STRENGTH = 0.9; // picture heights; at 0 the picture is straight stripes
const float WOBBLE = 0.02;  // picture heights
const float SCROLL = 0.06;  // picture heights a second

float random(vec2 cell) { // 0 to 1
    uint bits = uint(int(cell.x)) * 1597334677u ^ uint(int(cell.y)) * 3812015801u;
    return float((bits ^ bits >> 15) * 2654435769u) / 4294967296.0;
}

// Five octaves of value noise, from -0.5 to 0.5. The article reads its clouds from an image.
float clouds(vec2 place) {
    float sum = 0.0;
    for (float size = 0.5; size > 0.02; size /= 2.0) {
        vec2 cell = floor(place / size), blend = smoothstep(0.0, 1.0, fract(place / size));
        float below = mix(random(cell), random(cell + vec2(1, 0)), blend.x);
        float above = mix(random(cell + vec2(0, 1)), random(cell + vec2(1, 1)), blend.x);
        sum += size * (mix(below, above, blend.y) - 0.5);
        place = mat2(0.8, 0.6, -0.6, 0.8) * place + 7.3; // turned, so that the grids do not line up
    }
    return sum;
}

// Slanting stripes of blue and cream, with a gold line now and then. Any picture will do.
vec3 picture(vec2 place) {
    float across = 9.0 * place.y + 4.0 * place.x;
    float shade = 0.5 + 0.36 * sin(across) + 0.09 * sin(4.3 * across) + 0.05 * sin(11.0 * across);
    vec3 stone = pow(vec3(shade), vec3(2.4, 1.3, 0.9)) * vec3(1.0, 0.88, 0.8) + vec3(0.02, 0.07, 0.14);
    return mix(vec3(0.95, 0.72, 0.3), stone, smoothstep(0.02, 0.1, abs(sin(across - 0.4))));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 place = pixel / iResolution.y;
    // THE TRICK: look the picture up a little way off. One cloud map says how far across, and another how far up.
    vec2 push = vec2(clouds(place + vec2(SCROLL * iTime, 0.0)), clouds(place + vec2(40.0, SCROLL * iTime)));
    vec2 wobble = sin(12.0 * place.yx + iTime);
    colour = vec4(picture(place + STRENGTH * push + WOBBLE * wobble), 1.0);
}
