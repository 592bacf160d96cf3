/* The nearest point of a sphere or a capsule that an instance stretches. */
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
 * Ellipse, an Ellipsoid, or a Hyperellipsoid", 2013). `is_second` asks for the only other point
 * that can be nearer than those around it, whose t lies between the two highest poles (Martinez,
 * "Local Minimizers of Quadratic Functions on Euclidean Balls and Spheres", 1994). */
static float3 nearest_on_ellipsoid(float3 a, float3 b, float3 c, float3 point, bool is_second) {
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
    float gap = fmax(fmin(excess.x, excess.y), fmin(fmax(excess.x, excess.y), excess.z));
    uint low = as_uint(FLT_MIN), high = as_uint(is_second ? fmax(gap, FLT_MIN) : 1e30f);
    for (int step = 0; step < 32; step++) {
        uint middle = low + (high - low) / 2;
        float3 divisors = excess + (is_second ? -as_float(middle) : as_float(middle));
        weights = lifted / divisors;
        if (dot3(weights, weights) > 1.0f &&
            (!is_second || dot3(weights, weights / divisors) < 0.0f))
            low = middle;
        else
            high = middle;
    }
    return (weights.x * a + weights.y * b + weights.z * c) * unit;
}

/* A linear map and its inverse. */
typedef struct stretch {
    float3 columns[3], inverse_rows[3];
} stretch;

INLINE float3 stretched(const stretch *by, float3 v) {
    return by->columns[0] * v.x + by->columns[1] * v.y + by->columns[2] * v.z;
}

/* The same for a capsule that starts at the origin, whose `span` is given before the stretch. Its
 * surface is half of an ellipsoid at each end and a tube between. Those suggest normals, and each
 * normal is made into a point that is sure to lie on the surface. */
static float3 nearest_on_stretched_capsule(const stretch *by, float3 span, float radius,
                                           float3 point) {
    float3 whole = stretched(by, span), best = INFINITY;
    float3 along = span * rsqrt(dot3(span, span)), axis = whole * rsqrt(dot3(whole, whole));
#pragma unroll 1
    for (int i = 0; i < 5; i++) {
        bool is_tube = i == 4;
        float3 radii[3], from = i / 2 == 1 ? point - whole : point;
        EACH_AXIS (k)
            radii[k] = radius * by->columns[k];
        if (is_tube) {
            /* Seen along the tube it is an ellipse, to which a longer third radius adds nothing. */
            float3 first = cross(along, fabs(along.x) < fabs(along.y) ? (float3)(1.0f, 0.0f, 0.0f)
                                                                      : (float3)(0.0f, 1.0f, 0.0f));
            first *= radius * rsqrt(dot3(first, first));
            radii[0] = stretched(by, first), radii[1] = stretched(by, cross(along, first));
            radii[0] -= axis * dot3(axis, radii[0]), radii[1] -= axis * dot3(axis, radii[1]);
            radii[2] = axis * 2.0f * sqrt(dot3(radii[0], radii[0]) + dot3(radii[1], radii[1]));
            from -= axis * dot3(axis, from);
        }
        float3 found = nearest_on_ellipsoid(radii[0], radii[1], radii[2], from, i % 2);
        float3 normal = (float3)(dot3(by->inverse_rows[0], found), dot3(by->inverse_rows[1], found),
                                 dot3(by->inverse_rows[2], found)) /
                        radius;
        normal -= is_tube ? along * dot3(along, normal) : (float3)(0.0f);
        if (!(fabs(dot3(normal, normal) - 1.0f) < 0.5f))
            continue;
        found = stretched(by, normal * (radius * rsqrt(dot3(normal, normal))));
        found +=
            whole * (is_tube ? clamp(dot3(point - found, whole) / dot3(whole, whole), 0.0f, 1.0f)
                             : (float)(dot3(normal, span) > 0.0f));
        best = dot3(found - point, found - point) < dot3(best - point, best - point) ? found : best;
    }
    return best;
}
