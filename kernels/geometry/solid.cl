/* What the file of each kind of solid works with. For a solid called NAME it offers:
 *
 *     DEFINE_NAME_TEST   meets_NAME, a quick test that may err toward true, and cross_NAME
 *     NAME_vertex        the vertex whose colour a hit has
 *     locate_NAME        the spot that a hit's uvw stands for
 *     sample_NAME        the uvw of a random point, to light the point `from`
 *     NAME_density       of that point, per solid angle at `from`
 *
 * A hit's uvw points along the outward normal. All is in the space where the solid is round. */
#include "base/frames.cl"
#include "layout.h"

/* A primitive of any kind: the rows of layout.h. */
typedef struct primitive_rows {
    vec rows[3];
} primitive_rows;

typedef struct spot {
    vec position;
    real error; /* bounds how far rounding puts `position` off the surface */
    vec extent; /* bounds the size of the primitive's coordinates */
} spot;

/* Whether a quick test may turn down what lies behind the ray. An anchor may yet bring it ahead. */
#define CULLS_EARLY (!HAS(ANCHORS))

/* A ray and a solid; and where the ray enters and leaves it, with NaN for t if it does not. */
#define DEFINE_SOLID_TYPES(real)                                                                   \
    typedef struct solid_test_##real {                                                             \
        real origin[3], direction[3], inverse_length2, numbers[MOST_NUMBERS];                      \
    } solid_test_##real;                                                                           \
    typedef struct crossings_##real {                                                              \
        real t[2], uvw[2][3];                                                                      \
    } crossings_##real;
