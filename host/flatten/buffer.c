#include "flatten/buffer.h"

#include <string.h>

/* Sending this many unchanged bytes costs less than one more transfer. */
enum {
    NEAR_BYTES = 32 << 10
};

void buffer_release(flat_buffer *buffer) {
    free(buffer->bytes);
    free(buffer->retired);
    free(buffer->gaps.items);
    *buffer = (flat_buffer){0};
}

photic_status buffer_reserve(flat_buffer *buffer, size_t capacity, photic_error *error) {
    if (capacity <= buffer->capacity)
        return PHOTIC_OK;
    capacity = MAX(capacity, (buffer->capacity + buffer->capacity / 2) & ~(size_t)255);
    void *block = memory_allocate_aligned(capacity, 1);
    if (!block)
        return FAIL_MEMORY(error);
    if (buffer->size)
        memcpy(block, buffer->bytes, buffer->size);
    if (buffer->has_moved)
        free(buffer->bytes);
    else
        buffer->retired = buffer->bytes;
    buffer->bytes = block;
    buffer->capacity = capacity;
    buffer->has_moved = true;
    return PHOTIC_OK;
}

static void drop_gap(flat_buffer *buffer, size_t index) {
    byte_range *gap = &buffer->gaps.items[index];
    memmove(gap, gap + 1, (--buffer->gaps.count - index) * sizeof *gap);
}

photic_status buffer_take(flat_buffer *buffer, size_t size, byte_range *range,
                          photic_error *error) {
    byte_range *gaps = buffer->gaps.items;
    size_t fit = 0;
    while (fit < buffer->gaps.count && gaps[fit].end - gaps[fit].start < size)
        fit++;
    size_t start = fit < buffer->gaps.count ? gaps[fit].start : buffer->size;
    TRY(buffer_reserve(buffer, start + size, error));
    *range = (byte_range){start, start + size};
    if (fit == buffer->gaps.count)
        buffer->size = range->end;
    else if (range->end == gaps[fit].end)
        drop_gap(buffer, fit);
    else
        gaps[fit].start = range->end;
    buffer_touch(buffer, *range);
    return PHOTIC_OK;
}

photic_status buffer_rewrite(flat_buffer *buffer, size_t size, photic_error *error) {
    buffer->size = buffer->change_count = 0;
    return buffer_take(buffer, size, &(byte_range){0}, error);
}

photic_status buffer_resize(flat_buffer *buffer, size_t size, photic_error *error) {
    byte_range gained = {0};
    if (size > buffer->size) {
        TRY(buffer_take(buffer, size - buffer->size, &gained, error));
        memset(buffer_at(buffer, gained.start), 0, gained.end - gained.start);
    }
    buffer->size = size;
    return PHOTIC_OK;
}

void buffer_put(flat_buffer *buffer, size_t offset, const void *bytes, size_t size) {
    if (memcmp(buffer_at(buffer, offset), bytes, size) == 0)
        return;
    memcpy(buffer_at(buffer, offset), bytes, size);
    buffer_touch(buffer, (byte_range){offset, offset + size});
}

photic_status buffer_give_back(flat_buffer *buffer, byte_range *range, photic_error *error) {
    byte_range freed = *range;
    if (freed.start == freed.end)
        return PHOTIC_OK;
    if (!ARRAY_RESERVE(buffer->gaps, buffer->gaps.count + 1))
        return FAIL_MEMORY(error);
    *range = (byte_range){0};
    byte_range *gaps = buffer->gaps.items;
    size_t at = buffer->gaps.count;
    while (at > 0 && gaps[at - 1].end >= freed.start)
        at--;
    while (at < buffer->gaps.count && gaps[at].start <= freed.end) {
        freed = (byte_range){MIN(freed.start, gaps[at].start), MAX(freed.end, gaps[at].end)};
        drop_gap(buffer, at);
    }
    if (freed.end == buffer->size) {
        buffer->size = freed.start;
        return PHOTIC_OK;
    }
    memmove(gaps + at + 1, gaps + at, (buffer->gaps.count++ - at) * sizeof *gaps);
    gaps[at] = freed;
    return PHOTIC_OK;
}

static size_t bytes_between(byte_range a, byte_range b) {
    size_t start = MAX(a.start, b.start), end = MIN(a.end, b.end);
    return start > end ? start - end : 0;
}

void buffer_touch(flat_buffer *buffer, byte_range range) {
    if (range.start == range.end)
        return;
    byte_range *nearest = NULL;
    for (byte_range *other = buffer->changes; other < buffer->changes + buffer->change_count;
         other++)
        if (!nearest || bytes_between(range, *other) < bytes_between(range, *nearest))
            nearest = other;
    if (nearest &&
        (buffer->change_count == MOST_CHANGES || bytes_between(range, *nearest) <= NEAR_BYTES))
        *nearest = (byte_range){MIN(range.start, nearest->start), MAX(range.end, nearest->end)};
    else
        buffer->changes[buffer->change_count++] = range;
}

void buffer_forget_changes(flat_buffer *buffer) {
    free(buffer->retired);
    buffer->retired = NULL;
    buffer->has_moved = false;
    buffer->change_count = 0;
}
