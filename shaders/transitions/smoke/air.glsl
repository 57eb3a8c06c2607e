// The air that the picture is let go into. Time is progress.
#include "transitions/stage.glsl"

uniform sampler2D clouds;
uniform bool is_reversed;

const float LIFE = 0.5; // of a puff

// The progress at which a place lets go: along the heading, and by patches.
float releaseAt(vec2 place) {
    float patches = textureLod(clouds, 0.5 * place / unit, 0.0).z;
    return (1.0 - LIFE) * (0.52 + 0.6 * softSign(1.1 * turned(place).x / reach().x + 0.22 * patches));
}

// In picture heights for a whole transition. Smoke rises, even when time runs backwards.
vec2 windAt(vec2 place, float time) {
    vec2 steady = 0.42 * heading + vec2(0.0, is_reversed ? -0.42 : 0.42) * (1.0 - abs(heading.y) * 0.6);
    return unit * (steady + 0.42 * textureLod(clouds, 0.3 * place / unit + vec2(0.1, -0.25) * time, 0.0).xy);
}
