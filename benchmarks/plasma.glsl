// The shader that both exporters draw: a few sines a pixel, in Shadertoy's form.

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 place = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    float wave = sin(7.0 * place.x + iTime) + sin(9.0 * length(place) - 2.0 * iTime);
    colour = vec4(0.5 + 0.5 * cos(wave + vec3(0.0, 2.0, 4.0)), 1.0);
}
