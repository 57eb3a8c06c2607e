// Runs a fragment shader that has a main of its own. FX_PROLOGUE gives its variables their starting values.

void fx_main() {
    FX_PROLOGUE
    fx_own_main();
}
