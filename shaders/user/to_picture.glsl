// The entry point of a user's last pass. It does what picture/decode.frag does, under names that cannot clash.

vec4 fx_colour = vec4(0.0); // stands for gl_FragColor
void fx_main();             // their main

uniform bool fx_ignores_alpha;
out vec4 fx_picture;

void main() {
    fx_main();
    vec4 colour = mix(vec4(0.0), min(fx_colour, 1.0), greaterThan(fx_colour, vec4(0.0))); // NaN becomes 0 too
    if (fx_ignores_alpha) colour.a = 1.0;
    vec3 curve = pow((colour.rgb + 0.055) / 1.055, vec3(2.4));
    vec3 light = mix(curve, colour.rgb / 12.92, lessThan(colour.rgb, vec3(0.04045)));
    fx_picture = uintBitsToFloat(floatBitsToUint(vec4(light * colour.a, colour.a)) + 0xFFFu & ~0x1FFFu);
}
