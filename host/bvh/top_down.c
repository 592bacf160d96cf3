/* Builds a tree of width 2 from the top down. Long spans are divided by OpenMP tasks; each short
 * one becomes a subtree in memory of its own, which is then copied into the tree in one piece. */
#include "bvh/builder.h"

enum {
    SUBTREE_SIZE = 4096,     /* the most references, spare ones included, in a subtree */
    SHARED_SPANS = 16,       /* with this many spans, each has work for a thread of its own */
    LEAST_SPATIAL_INPUT = 16 /* fewer primitives gain nothing from spatial splits */
};

static void make_references(const bvh_input *input, uint32_t first, reference *items) {
    uint32_t count = MIN(BATCH_SIZE, input->count - first), primitives[BATCH_SIZE];
    for (uint32_t i = 0; i < BATCH_SIZE; i++)
        primitives[i] = first + i;
    input->boxes_of(input->user, primitives, count, items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = reference_make(items[i], first + i,
                                  BVH_BOX_PADDING * bounds_largest_coordinate(items[i]));
}

static inline bvh_box padded_box(const span *all) {
    float4 padding = float4_all(all->box.high[3]);
    return bounds_to_box((bounds){all->box.low - padding, all->box.high + padding});
}

/* Node 0 is the subtree's root, and `first` counts from the start of these arrays. */
typedef struct subtree {
    bvh_node nodes[2 * SUBTREE_SIZE];
    uint32_t primitives[SUBTREE_SIZE];
    uint32_t node_count, reference_count;
} subtree;

static void grow_subtree(const builder *build, subtree *part, bvh_node *node, span *all) {
    span sides[2];
    if (!span_divide(build, all, sides)) {
        *node = (bvh_node){padded_box(all), part->reference_count, (uint16_t)all->count, true};
        for (uint32_t i = 0; i < all->count; i++)
            part->primitives[part->reference_count++] = reference_primitive(&all->items[i]);
        return;
    }
    *node = (bvh_node){padded_box(all), part->node_count, 2, false};
    part->node_count += 2;
    grow_subtree(build, part, &part->nodes[node->first], &sides[0]);
    grow_subtree(build, part, &part->nodes[node->first + 1], &sides[1]);
}

static void build_subtree(builder *build, bvh_node *root, span *all) {
    subtree *part = memory_allocate(1, sizeof *part);
    if (!part) {
        __atomic_store_n(&build->out_of_memory, true, __ATOMIC_RELAXED);
        return;
    }
    part->node_count = 1;
    part->reference_count = 0;
    grow_subtree(build, part, part->nodes, all);

    bvh *tree = build->tree;
    uint32_t node_offset = claim(&tree->node_count, part->node_count - 1) - 1;
    uint32_t reference_offset = claim(&build->reference_count, part->reference_count);
    for (uint32_t i = 0; i < part->node_count; i++) {
        bvh_node *node = i == 0 ? root : &tree->nodes[node_offset + i];
        *node = part->nodes[i];
        node->first += node->is_leaf ? reference_offset : node_offset;
    }
    memcpy(tree->primitives + reference_offset, part->primitives,
           part->reference_count * sizeof *part->primitives);
    free(part);
}

static void build_top(builder *build, bvh_node *node, span *all) {
    /* A span that could be a leaf has no use for more spare entries than a subtree takes. */
    if (all->count <= BVH_LEAF_SIZE)
        all->spare = MIN(all->spare, SUBTREE_SIZE - all->count);
    span sides[2];
    if (all->count + all->spare <= SUBTREE_SIZE || !span_divide(build, all, sides)) {
        build_subtree(build, node, all);
        return;
    }
    *node = (bvh_node){padded_box(all), claim(&build->tree->node_count, 2), 2, false};
    bvh_node *children = &build->tree->nodes[node->first];
    span right = sides[1];
#pragma omp task firstprivate(right)
    build_top(build, &children[1], &right);
    build_top(build, &children[0], &sides[0]);
}

static bool build_binary(const bvh_input *input, slicing plan, span *all, bvh *tree) {
    builder build = {.input = input,
                     .root_count = all->count + plan.added,
                     .shared_size =
                         MAX(2 * MIN_CHUNK_SIZE, (all->count + plan.added) / SHARED_SPANS),
                     .leaf_shift = input->width > 2 ? __builtin_ctz(BVH_LEAF_SIZE) : 0,
                     .tree = tree};
    uint32_t sharing = 0;
    for (uint32_t tag = 0, first = 0; first < input->count; first = input->groups[tag++].end)
        sharing += !input->groups[tag].is_solitary && input->groups[tag].end > first;
    build.has_mixed_leaves = sharing > 1;
#pragma omp parallel num_threads(threads_for_brief_work(build.root_count > SUBTREE_SIZE))
    {
#pragma omp for schedule(dynamic, MIN_CHUNK_SIZE / BATCH_SIZE)
        for (uint32_t i = 0; i < input->count; i += BATCH_SIZE)
            make_references(input, i, all->items + i);
#pragma omp single
        {
            slice_span(input, plan, all);
            span_measure(&build, all);
            all->scene_area = bounds_area(all->box);
            build_top(&build, tree->nodes, all);
        }
    }
    return !build.out_of_memory;
}

/* How many references spatial splits may add. */
static uint32_t spare_references(const bvh_input *input) {
    if (input->effort != BVH_THOROUGH || input->count < LEAST_SPATIAL_INPUT)
        return 0;
    uint32_t spare = 0;
    for (uint32_t tag = 0, first = 0; first < input->count; first = input->groups[tag++].end) {
        const bvh_group *group = &input->groups[tag];
        spare += group->split ? (group->end - first) / (group->saves_memory ? 16 : 2) : 0;
    }
    return spare;
}

bool build_from_top(const bvh_input *input, slicing plan, uint32_t levels_below, bvh *tree) {
    span all = {.count = input->count,
                .spare = spare_references(input),
                .depth = input->width == 2 ? levels_below : 2 * levels_below};
    size_t room = (size_t)all.count + plan.added + all.spare;
    all.items = memory_allocate_aligned(room, sizeof *all.items);
    /* Room for the largest possible tree. Pages that are never written cost nothing. */
    *tree = (bvh){memory_allocate(2 * room, sizeof *tree->nodes),
                  memory_allocate(room, sizeof *tree->primitives), 1, false};
    bool built =
        all.items && tree->nodes && tree->primitives && build_binary(input, plan, &all, tree);
    free(all.items);
    return built && bvh_reinsert(tree, input->effort, BVH_MAX_DEPTH - all.depth) &&
           (input->width == 2 || bvh_collapse(tree, BVH_MAX_WIDE_DEPTH - levels_below));
}
