// Black-Scholes prices: calls of the math library, and division.
float normal_cdf(float x) {
    return 0.5f * erfc(-x * M_SQRT1_2_F);
}

kernel void options(global const float *random, global float *prices) {
    uint i = get_global_id(0);
    float spot = 5 + 25 * random[i], strike = 15 + 10 * sin(100 * random[i]), years = 0.25f + pow(random[i], 1.5f);
    float spread = 0.3f * sqrt(years);
    float d = (log(spot / strike) + 0.065f * years) / spread;
    prices[i] = spot * normal_cdf(d) - strike * exp(-0.02f * years) * normal_cdf(d - spread);
}
