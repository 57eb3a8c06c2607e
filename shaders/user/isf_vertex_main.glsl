// Runs an ISF file's vertex shader.

void main() {
    FX_PROLOGUE
    fx_own_main();
}
