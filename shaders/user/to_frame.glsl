// The entry point of a user's last pass. It packs as lib/pixel.glsl does, under names that cannot clash.

vec4 fx_colour = vec4(0.0); // stands for gl_FragColor
void fx_main();             // their main

uniform bool fx_ignores_alpha;
uniform bool fx_transparent;
out uint fx_pixel;

void main() {
    fx_main();
    vec4 shown = clamp(fx_colour, 0.0, 1.0);
    if (fx_ignores_alpha) shown.a = 1.0;
    if (!fx_transparent) shown = vec4(shown.rgb * shown.a, 1.0); // over black
    ivec4 bytes = ivec4(shown * 255.0 + 0.5) & 255;
    fx_pixel = uint(bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24);
}
