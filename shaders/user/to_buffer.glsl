// The entry point of a user's pass that draws into a buffer. Every name starts with fx_, to keep clear of theirs.

vec4 fx_colour = vec4(0.0); // stands for gl_FragColor
void fx_main();             // their main

out vec4 fx_stored;

void main() {
    fx_main();
    fx_stored = fx_colour;
}
