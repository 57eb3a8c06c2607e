// Across a ribbon, from -1 to 1, its height is a parabola. `behind` is how far its silk has come, in units.
#include "transitions/stage.glsl"

const int RIBBONS = 5;
const float LONGEST = 6.0; // units; the table's columns go by the square root of `behind`, and its rows by ribbon

float band() { return 2.6 * reach().y / float(RIBBONS); }
float homeOf(float number) { return (number - 0.5 * float(RIBBONS - 1)) * band(); }
float looseness(float behind) { return smoothstep(0.0, 0.75, behind); }
float breadthAt(float behind) { return mix(band(), 0.15 * unit, looseness(behind)); }
