// Chris Wellons's lowbias32. Integers hash alike on every driver, and sines do not.
uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7FEB352Du;
    x = (x ^ x >> 15) * 0x846CA68Bu;
    return x ^ x >> 16;
}

// 0 to below 1.
float random(uint x) {
    return float(hash(x) >> 8) / 16777216.0;
}
