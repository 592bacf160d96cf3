/* The host's copy of one of a scene's buffers. It knows what devices have yet to be sent. */
#ifndef PHOTIC_FLATTEN_BUFFER_H
#define PHOTIC_FLATTEN_BUFFER_H

#include "base/error.h"
#include "base/memory.h"

typedef struct byte_range {
    size_t start, end;
} byte_range;

enum {
    MOST_CHANGES = 16
};

/* Empty when zeroed. Its first allocation is exact, and later ones leave room to grow. */
typedef struct flat_buffer {
    void *bytes;
    size_t size, capacity;
    ARRAY(byte_range) gaps; /* given back: in order, apart from each other and from the end */

    /* Since the devices were last brought up to date: */
    byte_range changes[MOST_CHANGES];
    size_t change_count;
    bool has_moved; /* they need a new buffer */
    void *retired;  /* the old block, in which a CPU device works until then */
} flat_buffer;

void buffer_release(flat_buffer *buffer);

/* These may move the bytes, so hold offsets and not pointers. What they add counts as changed. */
photic_status buffer_reserve(flat_buffer *buffer, size_t capacity, photic_error *error);
photic_status buffer_take(flat_buffer *buffer, size_t size, byte_range *range, photic_error *error);
/* Drops all content, for a buffer that is always written whole. */
photic_status buffer_rewrite(flat_buffer *buffer, size_t size, photic_error *error);
/* Keeps the content of a buffer that has no gaps. What it gains is zeros. */
photic_status buffer_resize(flat_buffer *buffer, size_t size, photic_error *error);
/* Counts as a change only if the bytes differ. */
void buffer_put(flat_buffer *buffer, size_t offset, const void *bytes, size_t size);

/* Empties `range` too. */
photic_status buffer_give_back(flat_buffer *buffer, byte_range *range, photic_error *error);

void buffer_touch(flat_buffer *buffer, byte_range range);
/* Once every device is up to date. */
void buffer_forget_changes(flat_buffer *buffer);

static inline void *buffer_at(const flat_buffer *buffer, size_t offset) {
    return (char *)buffer->bytes + offset;
}

#endif
