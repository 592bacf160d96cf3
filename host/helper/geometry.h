/* The messages of the services that expand compressed geometry. Both take any number of requests.
 */
#ifndef PHOTIC_HELPER_GEOMETRY_H
#define PHOTIC_HELPER_GEOMETRY_H

#include <stdint.h>

/* SERVICE_DRACO gets a stream, then an array of these. It answers with a draco_counts, then 3
 * uint32_t a triangle, then for each attribute `components` floats a vertex. */
typedef struct draco_attribute {
    uint32_t id, components;
    float range; /* divides integers, unless the stream itself marks them as normalised */
} draco_attribute;

typedef struct draco_counts {
    uint32_t vertices, triangles;
} draco_counts;

typedef enum meshopt_mode {
    MESHOPT_ATTRIBUTES,
    MESHOPT_TRIANGLES,
    MESHOPT_INDICES
} meshopt_mode;

typedef enum meshopt_filter {
    MESHOPT_NO_FILTER,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL
} meshopt_filter;

/* SERVICE_MESHOPT gets this, then a stream. It answers with count * stride bytes. */
typedef struct meshopt_request {
    uint64_t count, stride;
    meshopt_mode mode;
    meshopt_filter filter;
} meshopt_request;

#endif
