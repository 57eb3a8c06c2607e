// Runs a gl-transition.

void fx_main() {
    FX_PROLOGUE
    fx_colour = transition(fx_uv);
}
