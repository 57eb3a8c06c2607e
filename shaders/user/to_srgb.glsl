// The entry point of an opaque shader's last pass, for a reader that wants its colours as they come.

vec4 fx_colour = vec4(0.0); // stands for gl_FragColor
void fx_main();             // their main

out vec4 fx_encoded;

void main() {
    fx_main();
    fx_encoded = vec4(mix(vec3(0.0), fx_colour.rgb, greaterThan(fx_colour.rgb, vec3(0.0))), 1.0); // NaN becomes 0 too
}
