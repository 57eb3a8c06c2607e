#version 330 core
// The picture is torn loose at the front and drawn along by the wind, and the smoke goes over both pictures.
#include "air.glsl"

uniform sampler2D smoke;

in vec2 uv;
out vec4 picture;

const vec2 TO_LIGHT = vec2(-0.015, 0.026); // in units

void main() {
    measure();
    vec2 place = placeOf(uv), eddies = texture(clouds, 0.8 * place / unit).xy;
    float loose = smoothstep(-0.03, 0.11, progress - releaseAt(place) + 0.008 * eddies.x) * smoothstep(0.0, 0.05, progress);
    vec2 source = uvOf(place - unit * loose * loose * (0.05 * heading + 0.02 * eddies));
    vec4 left = textureLod(startImage, source, 0.0) * fall(0.35, 1.0, loose) * fall(0.9, 1.0, progress);

    vec4 under = over(left, textureLod(endImage, uv, 0.0));
    under.rgb *= 1.0 - 0.75 * texture(smoke, uv + unit * TO_LIGHT / vec2(aspect, 1.0)).a; // the smoke's shadow
    picture = over(texture(smoke, uv), under);
}
