/* Linear blend skinning, in the pose that the joints' nodes have. */
#include "base/threads.h"
#include "load/common/vertices.h"
#include "load/gltf/gltf.h"

enum {
    JOINTS_PER_SET = 4,
    MAX_SETS = 16,
    PARALLEL_VERTICES = 1 << 14
};

typedef struct influences {
    const gltf_accessor *joints[MAX_SETS], *weights[MAX_SETS];
    uint32_t set_count;
} influences;

static transform inverse_bind(const gltf_accessor *matrices, uint32_t joint) {
    if (!matrices)
        return transform_identity();
    float stored[16];
    double columns[16];
    gltf_accessor_element(matrices, joint, stored);
    for (int i = 0; i < 16; i++)
        columns[i] = stored[i];
    return gltf_transform_from_columns(columns);
}

bool gltf_skin_moves(const gltf_reader *reader, json_item skin) {
    json_item joints = item_member(skin, "joints");
    for (size_t i = 0; reader->playback.plays && i < item_count(joints, NULL); i++) {
        uint32_t node = item_index(item_at(joints, i), NULL, "nodes");
        if (node != GLTF_NONE && reader->nodes[node].moves)
            return true;
    }
    return false;
}

photic_status gltf_read_skin(gltf_reader *reader, gltf_pose *pose) {
    json_item skin = pose->skin;
    if (!skin.json)
        return PHOTIC_OK;
    item_require(skin, "joints");
    json_item joints = item_member(skin, "joints");
    const gltf_accessor *matrices;
    TRY(gltf_accessor_open(reader, skin, "inverseBindMatrices", 16, 16, &matrices));
    pose->joint_count = (uint32_t)item_count(joints, NULL);
    if (matrices && matrices->count < pose->joint_count)
        return ITEM_FAIL(skin, "it has %u inverse bind matrices for %u joints", matrices->count,
                         pose->joint_count);
    pose->joints = memory_allocate(pose->joint_count, sizeof *pose->joints);
    if (!pose->joints)
        return FAIL_MEMORY(reader->error);
    for (uint32_t i = 0; i < pose->joint_count; i++) {
        uint32_t node = item_index(item_at(joints, i), NULL, "nodes");
        TRY(reader->document.status);
        transform to_joint = inverse_bind(matrices, i);
        transform to_world = transform_compose(&reader->nodes[node].to_world, &to_joint);
        pose->joints[i] = transform_compose(&pose->to_node, &to_world);
    }
    return PHOTIC_OK;
}

static photic_status open_influences(gltf_reader *reader, json_item attributes,
                                     const gltf_selection *selection, influences *sets) {
    for (uint32_t set = 0; set < MAX_SETS; set++) {
        char joints[16], weights[16];
        snprintf(joints, sizeof joints, "JOINTS_%u", set);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
        if (!item_has(attributes, joints))
            break;
        item_require(attributes, weights);
        TRY(gltf_attribute_open(reader, attributes, joints, JOINTS_PER_SET, JOINTS_PER_SET,
                                selection, &sets->joints[set]));
        TRY(gltf_attribute_open(reader, attributes, weights, JOINTS_PER_SET, JOINTS_PER_SET,
                                selection, &sets->weights[set]));
        sets->set_count++;
    }
    return reader->document.status;
}

static void add_scaled(transform *sum, const transform *term, double scale) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            sum->m[row][column] += term->m[row][column] * scale;
}

/* False if the vertex names a joint that the skin lacks. Weights are scaled to a sum of 1, and a
 * vertex without any stays where it is. */
static bool blend_joints(const influences *sets, const gltf_pose *pose, size_t vertex,
                         transform *blend) {
    transform sum = {0};
    double total = 0;
    for (uint32_t set = 0; set < sets->set_count; set++) {
        float joints[JOINTS_PER_SET], weights[JOINTS_PER_SET];
        gltf_accessor_element(sets->joints[set], vertex, joints);
        gltf_accessor_element(sets->weights[set], vertex, weights);
        for (int i = 0; i < JOINTS_PER_SET; i++) {
            if (!(weights[i] > 0))
                continue;
            if (!(joints[i] >= 0 && (double)joints[i] < pose->joint_count))
                return false;
            add_scaled(&sum, &pose->joints[(uint32_t)joints[i]], weights[i]);
            total += weights[i];
        }
    }
    *blend = total > 0 ? (transform){0} : transform_identity();
    if (total > 0)
        add_scaled(blend, &sum, 1 / total);
    return true;
}

photic_status gltf_apply_skin(gltf_reader *reader, json_item attributes, const gltf_pose *pose,
                              const gltf_selection *selection, shape *shape) {
    influences sets = {0};
    TRY(open_influences(reader, attributes, selection, &sets));
    size_t count = sets.set_count ? selection->count : 0, wrong = SIZE_MAX;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min                                     \
                                                           : wrong)                                \
    num_threads(threads_for_brief_work(count > PARALLEL_VERTICES))
    for (size_t i = 0; i < count; i++) {
        size_t vertex = selection->vertices ? selection->vertices[i] : i;
        transform blend;
        if (blend_joints(&sets, pose, vertex, &blend))
            vertex_transform(shape, i, &blend);
        else
            wrong = MIN(wrong, vertex);
    }
    if (wrong != SIZE_MAX)
        return ITEM_FAIL(attributes, "vertex %zu names a joint beyond the skin's %u", wrong,
                         pose->joint_count);
    return PHOTIC_OK;
}
