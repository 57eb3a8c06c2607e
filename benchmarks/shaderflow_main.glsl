void main() { mainImage(fragColor, gl_FragCoord.xy); }
