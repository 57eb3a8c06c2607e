// An angle jumps a whole turn along one line, where interpolation and mipmapping would draw a seam.
// So the table is in two parts, left and right of the far end, and each has its jump in the other.

flat in float split;       // the first column of the right part; even, so that no 2×2 quad straddles it
const float OVERLAP = 2.0; // columns that are in both
