/* The nearest point of a sphere that an instance stretches. */
#include "base/math.cl"

INLINE float dot3(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Turns two of an ellipsoid's conjugate radii until they are perpendicular (Hestenes, 1958). */
INLINE void square_up(float3 *a, float3 *b) {
    float across = dot3(*a, *b), gap = 0.5f * (dot3(*b, *b) - dot3(*a, *a));
    float run = gap + copysign(sqrt(gap * gap + across * across), gap);
    float tangent = run != 0.0f ? across / run : 0.0f, cosine = rsqrt(1.0f + tangent * tangent);
    float3 turned = (*a - tangent * *b) * cosine;
    *b = (*b + tangent * *a) * cosine;
    *a = turned;
}

/* The nearest point to `point` of the unit sphere under the matrix of these columns. Along the
 * principal axes it is e^2 y / (t + e^2) for one root t (Eberly, "Distance from a Point to an
 * Ellipse, an Ellipsoid, or a Hyperellipsoid", 2013). */
static float3 nearest_on_ellipsoid(float3 a, float3 b, float3 c, float3 point) {
    float unit = sqrt(dot3(a, a) + dot3(b, b) + dot3(c, c));
    a /= unit, b /= unit, c /= unit, point /= unit;
    for (int sweep = 0; sweep < 5; sweep++)
        square_up(&a, &b), square_up(&a, &c), square_up(&b, &c);
    float3 squares = (float3)(dot3(a, a), dot3(b, b), dot3(c, c));
    float3 lifted = (float3)(dot3(a, point), dot3(b, point), dot3(c, point)); /* e y */
    /* A point just off the planes of symmetry has a root that no case needs to be made for. */
    lifted = copysign(fmax(fabs(lifted), ROUNDING * squares), lifted);
    float3 excess = squares - fmin(squares.x, fmin(squares.y, squares.z)), weights;
    /* Halving the bits of t + the least e^2 finds it at any size. */
    for (uint low = as_uint(FLT_MIN), high = as_uint(1e30f), step = 0; step < 32; step++) {
        uint middle = low + (high - low) / 2;
        weights = lifted / (excess + as_float(middle));
        if (dot3(weights, weights) > 1.0f)
            low = middle;
        else
            high = middle;
    }
    return (weights.x * a + weights.y * b + weights.z * c) * unit;
}
