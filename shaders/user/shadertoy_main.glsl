// Runs a Shadertoy tab.

void fx_main() {
    FX_PROLOGUE
    mainImage(fx_colour, gl_FragCoord.xy);
}
