/* A large quick build: the heuristic arranges clusters, and the primitives that are in none. */
#include "bvh/pieces.h"

/* The input of the upper tree: the loose primitives, group by group, and then the clusters. */
typedef struct upper {
    const bvh_input *whole;
    bvh_input input;
    uint32_t loose_count;
    uint32_t *loose;
    bvh_node *clusters;
} upper;

static void boxes_of(const void *user, const uint32_t *items, uint32_t count, bounds *boxes) {
    const upper *top = user;
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = items[i] < top->loose_count
                       ? bvh_box_of(top->whole, top->loose[items[i]])
                       : bounds_from_box(&top->clusters[items[i] - top->loose_count].box);
}

static uint64_t identity_of(const void *user, uint32_t item) {
    const upper *top = user;
    return item < top->loose_count ? top->whole->identity_of(top->whole->user, top->loose[item])
                                   : item;
}

static const uint32_t *loose_of(const bvh *tree, const piece *part) {
    return tree->primitives + part->first + part->count - part->loose_count;
}

static bool collect(const bvh *tree, const piece_list *pieces, upper *top) {
    const piece *end = pieces->items + pieces->count;
    uint32_t next[BVH_MAX_GROUPS] = {0}, cluster_count = 0;
    for (const piece *part = pieces->items; part < end; part++) {
        cluster_count += part->cluster_count;
        for (uint32_t i = 0; i < part->loose_count; i++)
            next[bvh_tag(top->whole, loose_of(tree, part)[i])]++;
    }
    for (uint32_t tag = 0; tag < BVH_MAX_GROUPS; tag++) {
        top->input.groups[tag] = (bvh_group){top->loose_count + next[tag],
                                             .is_solitary = top->whole->groups[tag].is_solitary,
                                             .saves_memory = top->whole->groups[tag].saves_memory};
        next[tag] = top->loose_count;
        top->loose_count = top->input.groups[tag].end;
    }
    top->input.count = top->loose_count + cluster_count;
    top->input.groups[BVH_MAX_GROUPS] = (bvh_group){top->input.count, .is_solitary = true};
    top->loose = memory_allocate(top->loose_count, sizeof *top->loose);
    top->clusters = memory_allocate(cluster_count, sizeof *top->clusters);
    if (!top->loose || !top->clusters)
        return false;
    bvh_node *cluster = top->clusters;
    for (const piece *part = pieces->items; part < end; part++) {
        for (uint32_t i = 0; i < part->cluster_count; i++)
            *cluster++ = part->clusters[i];
        for (uint32_t i = 0; i < part->loose_count; i++) {
            uint32_t primitive = loose_of(tree, part)[i];
            top->loose[next[bvh_tag(top->whole, primitive)]++] = primitive;
        }
    }
    return true;
}

/* The upper tree's root becomes node 0. The rest of it follows the clusters' nodes and primitives.
 */
static void graft(const upper *top, const bvh *crown, bvh *tree) {
    uint32_t offset = tree->node_count - 1, placed = top->whole->count;
    for (uint32_t i = 0; i < crown->node_count; i++) {
        bvh_node node = crown->nodes[i];
        const uint32_t *items = node.is_leaf ? crown->primitives + node.first : NULL;
        if (!items) {
            node.first += offset;
        } else if (items[0] >= top->loose_count) {
            node = top->clusters[items[0] - top->loose_count];
        } else {
            node.first = placed;
            for (uint32_t k = 0; k < node.count; k++)
                tree->primitives[placed++] = top->loose[items[k]];
        }
        tree->nodes[i ? offset + i : 0] = node;
    }
    tree->node_count = offset + crown->node_count;
    tree->lacks_repeats = crown->lacks_repeats;
}

bool build_from_clusters(const bvh_input *input, bvh *tree) {
    /* Room for the largest possible tree. Pages that are never written cost nothing. */
    *tree = (bvh){memory_allocate(2 * (size_t)input->count, sizeof *tree->nodes),
                  memory_allocate(2 * (size_t)input->count, sizeof *tree->primitives), 1, false};
    upper top = {input, .input = {.user = &top,
                                  .boxes_of = boxes_of,
                                  .identity_of = input->identity_of ? identity_of : NULL,
                                  .least_crowd = input->least_crowd,
                                  .width = input->width,
                                  .effort = BVH_MEDIUM}};
    piece_list pieces = {0};
    bvh crown = {0};
    bool built = tree->nodes && tree->primitives && deal_pieces(input, tree->primitives, &pieces) &&
                 bundle_pieces(input, tree, &pieces) && collect(tree, &pieces, &top) &&
                 build_from_top(&top.input, (slicing){0}, cluster_height(input->width), &crown);
    if (built)
        graft(&top, &crown, tree);
    for (size_t i = 0; i < pieces.count; i++)
        free(pieces.items[i].clusters);
    free(pieces.items);
    free(top.loose);
    free(top.clusters);
    bvh_release(&crown);
    return built;
}
