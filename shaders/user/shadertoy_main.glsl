void fx_main() {
    fx_colour = vec4(0.0, 0.0, 0.0, 1.0);
    mainImage(fx_colour, gl_FragCoord.xy);
}
