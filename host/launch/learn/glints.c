#include "launch/learn/glints.h"

#include "base/hash.h"
#include "flatten/view.h"
#include "learned.h"

#include <string.h>

/* Over the brightness: the glare below which glints are thinned out, and the light from one glint
 * at which it shares evenly with bounces. */
static const double FAINT_GLARE = 4, BRIGHTEST_GLINT = 0.05;

enum {
    LINES_A_LAUNCH = 1 << 16,
    FIRST_LINES_A_GLINT = 16,
    MOST_LINES_A_GLINT = 64,
    FOUND_A_GLINT = 2 /* for each that is kept */
};

glint_plan glints_plan(uint32_t count, const glint_plan *earlier) {
    double lines = earlier->lines ? (double)FOUND_A_GLINT * earlier->lines / MAX(earlier->found, 1)
                                  : FIRST_LINES_A_GLINT;
    return (glint_plan){count * (uint32_t)fmin(ceil(lines), MOST_LINES_A_GLINT), .count = count};
}

typedef ARRAY(glint_record) glint_list;

typedef struct search {
    launcher *launcher;
    int queue;
    device_program *program;
    device_buffer *tables;
    search_record record;
    scratch count, records;
    glint_list found;
} search;

static photic_status search_once(search *search, uint32_t *count, photic_error *error) {
    launcher *launcher = search->launcher;
    device *device = launcher->device;
    TRY(scratch_reserve(device, &search->count, sizeof *count, error));
    TRY(scratch_reserve(device, &search->records, search->record.capacity * sizeof(glint_record),
                        error));
    device_argument arguments[] = {{launcher->queues[search->queue].views.on_device.buffer, 0},
                                   {launcher->scene.sky_buffer, 0},
                                   {&search->record, sizeof search->record},
                                   {launcher->scene.albedo_tables, 0},
                                   {search->tables, 0},
                                   {search->count.buffer, 0},
                                   {search->records.buffer, 0}};
    device_launch launch = {search->program, "find_glints", arguments, COUNT_OF(arguments),
                            .items = search->record.lines};
    TRY(device_clear(device, search->queue, search->count.buffer, sizeof *count, error));
    TRY(launcher_run_items(launcher, search->queue, PROGRAM_GLINTS, launch, error));
    return scratch_fetch(device, search->queue, &search->count, count, sizeof *count, error);
}

static int compare_places(const void *a, const void *b) {
    const glint_record *x = a, *y = b;
    return x->line != y->line ? (x->line > y->line) - (x->line < y->line)
                              : (x->order > y->order) - (x->order < y->order);
}

/* Adds what the next lines find. They are traced again if it had no room. */
static photic_status search_on(search *search, photic_error *error) {
    uint32_t count;
    TRY(search_once(search, &count, error));
    if (count > search->record.capacity) {
        search->record.capacity = count + count / 4;
        return search_on(search, error);
    }
    if (count == 0)
        return PHOTIC_OK;
    glint_list *found = &search->found;
    if (!ARRAY_RESERVE(*found, found->count + count))
        return FAIL_MEMORY(error);
    glint_record *added = found->items + found->count;
    TRY(scratch_fetch(search->launcher->device, search->queue, &search->records, added,
                      count * sizeof *added, error));
    qsort(added, count, sizeof *added, compare_places);
    found->count += count;
    return PHOTIC_OK;
}

static double weight_of(const glint_record *glint) {
    double weight = glint->glare * vec3_largest(vec3_from_floats(glint->area));
    return weight < 1e30 ? weight : 0;
}

static void place_glint(glint_record own, double scale, uint32_t place, glint_block *blocks,
                        glint_record *records) {
    glint_block *block = blocks + place / BLOCK_GLINTS;
    uint32_t i = place % BLOCK_GLINTS;
    for (int axis = 0; axis < 3; axis++) {
        own.area[axis] = (float)(own.area[axis] * scale);
        block->position[axis][i] = own.position[axis];
        block->normal[axis][i] = own.normal[axis];
        block->toward[axis][i] = own.toward[axis];
    }
    block->alpha2[i] = own.alpha * own.alpha;
    /* Glints have been made alike in glare, which goes with this root over alpha. */
    double cosine = vec3_dot(vec3_from_floats(own.normal), vec3_from_floats(own.toward));
    block->strength[i] =
        (float)(own.alpha * block->alpha2[i] / sqrt(fmax(cosine, LEAST_GLINT_COSINE)));
    records[place] = own;
}

/* Draws glints by their weights, so that all count about alike, and deals them out to the blocks.
 */
static void deal_glints(const glint_list *found, double area, double offset, uint32_t block_count,
                        glint_block *blocks) {
    uint32_t count = block_count * BLOCK_GLINTS, dealt = 0;
    double total = 0, so_far = 0;
    for (size_t i = 0; i < found->count; i++)
        total += weight_of(&found->items[i]);
    for (size_t i = 0; i < found->count; i++) {
        double weight = weight_of(&found->items[i]), step = total / count;
        for (so_far += weight; dealt < count && (dealt + offset) * step < so_far; dealt++)
            place_glint(found->items[i], area * step / weight,
                        dealt % block_count * BLOCK_GLINTS + dealt / block_count, blocks,
                        (glint_record *)(blocks + block_count));
    }
}

/* Gives the tables room for so many blocks, in place of those that they have. */
static photic_status make_room(learned_tables *tables, uint32_t blocks, photic_error *error) {
    size_t kept = ((learned_record *)tables->memory.bytes)->glints.offset * sizeof(uint32_t);
    size_t added = blocks * (sizeof(glint_block) + BLOCK_GLINTS * sizeof(glint_record));
    char *bytes = memory_allocate_aligned(kept + added, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    memcpy(bytes, tables->memory.bytes, kept);
    memset(bytes + kept, 0, added);
    ((learned_record *)bytes)->glints.blocks = blocks;
    device_buffer_destroy(tables->buffer);
    free(tables->memory.bytes);
    tables->buffer = NULL, tables->memory = (memory_block){bytes, kept + added};
    return PHOTIC_OK;
}

static photic_status draw_glints(search *search, learned_tables *tables, photic_error *error) {
    device *device = search->launcher->device;
    TRY(make_room(tables, 0, error));
    TRY(learned_tables_send(device, tables, error));
    search->tables = tables->buffer;
    glint_plan *plan = &tables->glints;
    uint32_t lines = plan->lines;
    for (search_record *own = &search->record; own->first_line < lines;
         own->first_line += own->lines) {
        own->lines = MIN(lines - own->first_line, LINES_A_LAUNCH);
        TRY(search_on(search, error));
    }
    plan->found = (uint32_t)search->found.count;
    uint32_t blocks = MIN(plan->found + BLOCK_GLINTS, plan->count) / BLOCK_GLINTS;
    TRY(make_room(tables, blocks, error));
    glint_set *set = &((learned_record *)tables->memory.bytes)->glints;
    vec3 size = vec3_from_floats(set->size);
    double area = 2 * (size.x * size.y + size.y * size.z + size.z * size.x) / lines;
    set->limit = (float)(BRIGHTEST_GLINT * plan->brightness / (FOUND_A_GLINT * area));
    deal_glints(&search->found, area, search->record.seed * 0x1p-32, blocks,
                (glint_block *)((uint32_t *)tables->memory.bytes + set->offset));
    return learned_tables_send(device, tables, error);
}

photic_status glints_provide(launcher *launcher, const target *target, uint32_t edition,
                             learned_tables *tables, photic_error *error) {
    glint_plan *plan = &tables->glints;
    if (!plan->lines || plan->edition == edition)
        return PHOTIC_OK;
    uint32_t key[] = {target->stages->settings.seed, plan->count, edition};
    search search = {launcher, target->queue,
                     .record = {.seed = (uint32_t)hash_bytes(0, key, sizeof key),
                                .capacity = LINES_A_LAUNCH / 4,
                                .faint_glare = (float)(FAINT_GLARE * plan->brightness)}};
    TRY(launcher_program(launcher, PROGRAM_GLINTS, view_features(target->stages), &search.program,
                         error));
    photic_status status = draw_glints(&search, tables, error);
    scratch_release(&search.count);
    scratch_release(&search.records);
    free(search.found.items);
    plan->edition = edition;
    return status;
}
