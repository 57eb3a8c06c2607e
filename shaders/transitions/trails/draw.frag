#version 330 core
// The picture unravels into ribbons, which twist as they stream back from the front. A pixel meets a ribbon's
// parabola twice or not at all. Where the two come together, the silk is seen edge on, as a bright fold.
#include "ribbons.glsl"

uniform sampler2D shapes;

in vec2 uv;
out vec4 picture;

float pixel; // in picture heights

// Places here have x against the heading, which is the way that the silk streams.
vec2 flipped(vec2 place) { return vec2(-place.x, place.y); }
vec2 uvAt(float column, float row) { return uvOf(turned(vec2(-column, row))); }

// Where the picture ends, at a height from -1 to 1.
float frontAt(float height) {
    return (2.65 * pow(1.0 - progress, 1.45) - 1.45 + 0.1 * sin(2.3 * height + 5.0 * progress) * saturate(5.0 * progress)) * reach().x;
}

// `column` is where the silk was in the picture.
vec4 ribbonAt(float number, float y, float behind, float column) {
    vec3 shape = textureLod(shapes, vec2(sqrt(behind / LONGEST), (number + 0.5) / float(RIBBONS)), 0.0).xyz;
    float height = y - shape.x, slope = shape.y, curl = shape.z + 1e-6;

    // Solves height = slope * across + curl * across², in the way that holds as the curl goes to 0.
    float gap = slope * slope + 4.0 * curl * height, blur = 9.0 * abs(curl) * pixel + 1e-9;
    float root = sqrt(max(gap, 0.0)), pivot = -0.5 * (slope + (slope < 0.0 ? -root : root)) + 1e-9;
    vec2 across = clamp(vec2(-height / pivot, pivot / curl), -1.0, 1.0);
    // Neighbours overlap, and their shares add up to 1.
    vec2 shares = smoothstep(0.0, 1.0, 1.0 - abs(across)) * (inversesqrt(root * root + 2.0 * blur) * saturate(0.5 + 0.5 * gap / blur));
    shares *= 1.0 + sin(38.0 * across) * (0.35 * looseness(behind) * saturate(root / (40.0 * pixel) - 0.2)); // threads

    vec2 rows = homeOf(number) + band() * across;
    float width = 0.003 * looseness(behind) + pixel;
    return shares.x * pictureAt(startImage, uvAt(column, rows.x), width) + shares.y * pictureAt(startImage, uvAt(column, rows.y), width);
}

void main() {
    measure();
    vec2 place = flipped(turned(placeOf(uv)));
    pixel = fwidth(uv.y);
    float front = frontAt(place.y / max(reach().y, 0.3 * unit)), behind = max(place.x - front, 0.0) / unit;

    // The picture is drawn out along the silk, so the last of it still streams when the front has left.
    float column = front + unit * (0.05 * (1.0 - exp(-behind / 0.05)) + 0.13 * behind);
    float from_edge = 0.5 - dot(uvAt(column, 0.0) - 0.5, heading); // in uv, from the edge by which the front leaves
    vec4 silk = vec4(0.0);
    for (int i = 0; i < RIBBONS; i++) silk += ribbonAt(float(i), place.y, behind, column);
    silk *= breadthAt(behind) * smoothstep(-0.04, 0.0, from_edge) * fall(0.7 * LONGEST, LONGEST, behind);
    float depth = max(silk.a, max3(silk.rgb)) + 1e-5, loose = smoothstep(0.0, 0.45, behind);
    float sheer = exp(-0.35 * behind) * fall(0.8, 1.0, progress);
    silk *= mix(min(depth, 1.0), 1.0 - exp(-(1.3 - 0.85 * aloneness()) * depth * sheer), loose) / depth;
    silk = brightened(silk, 1.0 + loose * (1.0 + 1.5 * max(depth - 0.8, 0.0)));

    vec4 arriving = textureLod(endImage, uv, 0.0);
    arriving.rgb *= 1.0 - 0.85 * exp(-0.8 * behind * behind) * fall(0.7, 1.0, progress) * textureLod(startImage, vec2(0.5), 20.0).a;
    vec4 left = mix(textureLod(startImage, uv, 0.0), silk, smoothstep(0.0, 0.04, behind) * smoothstep(0.0, 0.03, progress));
    picture = over(left * fall(0.96, 1.0, progress), arriving);
}
