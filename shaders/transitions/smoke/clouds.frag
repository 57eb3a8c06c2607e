#version 330 core
// One tile of noise: eddies in xy and a cloud in z, each with a deviation of about 1; and round lumps in w, 0 to 1.
#include "lib/hash.glsl"
#include "lib/math.glsl"

in vec2 uv;
out vec4 clouds;

const int WAVES = 20;

// Domes that meet in creases: Worley's cellular noise, upside down.
float lumpsAt(vec2 place, int cells) {
    float nearest = 1.0;
    place *= float(cells);
    for (int i = 0; i < 9; i++) {
        ivec2 cell = ivec2(place) + ivec2(i % 3, i / 3) - 1, wrapped = (cell + cells) % cells;
        uint dice = hash(uint(wrapped.x + 64 * wrapped.y + 4096 * cells));
        vec2 away = vec2(cell) + vec2(dice & 255u, dice >> 24) / 255.0 - place;
        nearest = min(nearest, dot(away, away));
    }
    return 1.0 - nearest;
}

void main() {
    clouds = vec4(0.0, 0.0, 0.0, 0.78 * lumpsAt(uv, 5) + 0.22 * lumpsAt(uv, 11));
    for (int i = 0; i < WAVES; i++) {
        float angle = 2.39996 * float(i), frequency = 2.0 * pow(5.0, float(i) / float(WAVES));
        vec2 wave = round(frequency * vec2(cos(angle), sin(angle))), across = normalize(vec2(-wave.y, wave.x));
        vec2 swings = sin(TAU * (dot(wave, uv) + vec2(random(uint(3 * i + 1)), random(uint(3 * i + 2))))) / frequency;
        clouds.xyz += vec3(across * swings.x * pow(frequency, 0.4), swings.y); // a wave that runs across itself never piles air up
    }
}
