/* Deals primitives into pieces, in one pass over their boxes. A sample decides the pieces: each is
 * a stretch of the curve that fills a box. */
#include "bvh/pieces.h"

#include "base/hash.h"
#include "bvh/curve.h"

enum {
    AIMED_PIECE = LARGEST_PIECE * 5 / 8, /* leaves room for the sample's error */
    SAMPLE_STRIDE = 128,
    MOST_PIECES = 1 << 15, /* that one deal aims at; pieces are numbered in 16 bits */
    MOST_CELL_BITS = 18,
    MOST_DEALS = 4 /* a piece that is still too large holds a crowd, and stays loose */
};

typedef struct dealer {
    const bvh_input *input;
    const uint32_t *source; /* NULL: every primitive */
    uint32_t count;
    curve along;
    int shift;         /* from a place on the curve to its cell */
    uint32_t *samples; /* before each cell */
    uint32_t most_samples;
    uint16_t *cell_pieces;
    uint32_t piece_count;
} dealer;

static uint32_t primitive_at(const dealer *work, uint32_t index) {
    return work->source ? work->source[index] : index;
}

static void name_pieces(dealer *work, uint32_t cell, uint32_t cells) {
    uint32_t samples = work->samples[cell + cells] - work->samples[cell];
    if (cells > 1 && samples > work->most_samples) {
        name_pieces(work, cell, cells / 2);
        name_pieces(work, cell + cells / 2, cells / 2);
        return;
    }
    work->piece_count += work->piece_count <= UINT16_MAX;
    for (uint32_t i = cell; i < cell + cells; i++)
        work->cell_pieces[i] = (uint16_t)(work->piece_count - 1);
}

static bool plan_pieces(dealer *work) {
    uint32_t count = work->count / SAMPLE_STRIDE / 4 * 4;
    int cell_bits = MIN(MOST_CELL_BITS, 34 - __builtin_clz(count));
    uint32_t cells = 1U << cell_bits;
    work->shift = CURVE_BITS - cell_bits;
    work->most_samples = MAX(AIMED_PIECE / SAMPLE_STRIDE, count / (MOST_PIECES / 2));
    work->cell_pieces = memory_allocate(cells, sizeof *work->cell_pieces);
    work->samples = memory_allocate_zeroed(cells + 1, sizeof *work->samples);
    uint32_t *chosen = memory_allocate(count, sizeof *chosen);
    bounds *boxes = memory_allocate(count, sizeof *boxes);
    bool has_memory = work->cell_pieces && work->samples && chosen && boxes;
    if (has_memory) {
        /* An even stride would keep step with the rows of a grid. */
        for (uint32_t i = 0; i < count; i++)
            chosen[i] = primitive_at(work, i * SAMPLE_STRIDE + hash_mix(i) % SAMPLE_STRIDE);
#pragma omp parallel for schedule(guided) num_threads(threads_for_brief_work(count > LARGEST_PIECE))
        for (uint32_t i = 0; i < count; i += BATCH_SIZE)
            work->input->boxes_of(work->input->user, chosen + i, MIN(BATCH_SIZE, count - i),
                                  boxes + i);
        work->along = curve_through(centers_of(boxes, count));
        curve_places(work->along, boxes, count, (int32_t *)chosen);
        for (uint32_t i = 0; i < count; i++)
            work->samples[1 + (chosen[i] >> work->shift)]++;
        for (uint32_t cell = 0; cell < cells; cell++)
            work->samples[cell + 1] += work->samples[cell];
        name_pieces(work, 0, cells);
    }
    free(work->samples);
    free(chosen);
    free(boxes);
    return has_memory;
}

static void find_pieces(const dealer *work, uint32_t first, uint32_t end, uint16_t *piece_of,
                        uint32_t *counts) {
    const dealer own = *work;
    bounds boxes[BATCH_SIZE] = {0};
    int32_t places[BATCH_SIZE];
    for (; first < end; first += BATCH_SIZE) {
        uint32_t count = MIN(BATCH_SIZE, end - first), primitives[BATCH_SIZE];
        for (uint32_t i = 0; i < BATCH_SIZE; i++)
            primitives[i] = first + i;
        own.input->boxes_of(own.input->user, own.source ? own.source + first : primitives, count,
                            boxes);
        curve_places(own.along, boxes, count, places);
        for (uint32_t i = 0; i < count; i++)
            piece_of[first + i] = own.cell_pieces[places[i] >> own.shift];
        for (uint32_t i = 0; i < count; i++)
            counts[piece_of[first + i]]++;
    }
}

/* A stable counting sort. Leaves each piece's end in the last row of `places`. */
static void sort_by_piece(const dealer *work, uint32_t chunks, uint16_t *piece_of, uint32_t *places,
                          uint32_t *sorted) {
    const span all = {.count = work->count};
    size_t row = work->piece_count;
#pragma omp parallel num_threads(threads_for_brief_work(chunks > 1))
    {
#pragma omp for schedule(dynamic)
        for (uint32_t chunk = 0; chunk < chunks; chunk++)
            find_pieces(work, chunk_start(&all, chunk, chunks),
                        chunk_start(&all, chunk + 1, chunks), piece_of, places + chunk * row);
#pragma omp single
        for (uint32_t number = 0, next = 0; number < row; number++)
            for (uint32_t chunk = 0; chunk < chunks; chunk++) {
                uint32_t count = places[chunk * row + number];
                places[chunk * row + number] = next;
                next += count;
            }
#pragma omp for schedule(dynamic)
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            const dealer own = *work;
            uint32_t *next = places + chunk * row, end = chunk_start(&all, chunk + 1, chunks);
            for (uint32_t i = chunk_start(&all, chunk, chunks); i < end; i++)
                sorted[next[piece_of[i]]++] = primitive_at(&own, i);
        }
    }
}

static bool deal(const bvh_input *input, uint32_t *primitives, piece whole, int deals,
                 piece_list *pieces) {
    if (deals == MOST_DEALS || whole.count <= LARGEST_PIECE)
        return whole.count == 0 || ARRAY_PUSH(*pieces, whole);
    uint32_t *sorted = primitives + whole.first;
    uint32_t *source = deals ? memory_duplicate(sorted, whole.count, sizeof *sorted) : NULL;
    dealer work = {input, source, .count = whole.count};
    uint32_t chunks = MIN(MAX_CHUNKS, 1 + whole.count / (4 * MIN_CHUNK_SIZE));
    uint16_t *piece_of = memory_allocate(whole.count, sizeof *piece_of);
    uint32_t *places =
        piece_of && (source || !deals) && plan_pieces(&work)
            ? memory_allocate_zeroed((size_t)chunks * work.piece_count, sizeof *places)
            : NULL;
    if (places)
        sort_by_piece(&work, chunks, piece_of, places, sorted);
    free(source);
    free(piece_of);
    free(work.cell_pieces);
    bool has_memory = places;
    for (uint32_t i = 0, start = 0; has_memory && i < work.piece_count; i++) {
        uint32_t end = places[(size_t)(chunks - 1) * work.piece_count + i];
        has_memory = deal(input, primitives, (piece){whole.first + start, .count = end - start},
                          deals + 1, pieces);
        start = end;
    }
    free(places);
    return has_memory;
}

bool deal_pieces(const bvh_input *input, uint32_t *primitives, piece_list *pieces) {
    for (uint32_t i = 0; input->count <= LARGEST_PIECE && i < input->count; i++)
        primitives[i] = i;
    return deal(input, primitives, (piece){.count = input->count}, 0, pieces);
}
