// The vertex shader of an ISF file that has no .vs.

void main() {
    isf_vertShaderInit();
}
