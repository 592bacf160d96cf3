/* Prepares the materials, lamps and sky for `path`. */
#include "reference/path.h"

static bool has_sheen(const photic_material *material) {
    return vec3_largest(vec3_from_floats(material->sheen_color)) > 0;
}

static bool is_lambertian(const photic_material *m) {
    return m->type == PHOTIC_MATERIAL_UNLIT ||
           (m->metallic + m->specular_weight + m->transmission_weight + m->clearcoat +
                    m->iridescence ==
                0 &&
            !has_sheen(m));
}

/* NULL when memory runs out. */
static ref_albedo_table *albedos_for(ref_path_tables *tables, const photic_material *pbr) {
    /* Only a solid's albedo depends on the ior, so the others share one table. */
    float ior = pbr->transmission_weight > 0 ? pbr->ior : 1.5F;
    for (ref_albedo_table *table = tables->albedos; table; table = table->next)
        if (table->ior == ior && table->has_sheen == has_sheen(pbr))
            return table;
    ref_albedo_table *table = memory_allocate_zeroed(1, sizeof *table);
    if (table) {
        table->ior = ior;
        table->has_sheen = has_sheen(pbr);
        table->next = tables->albedos;
        tables->albedos = table;
    }
    return table;
}

static void prepare_rows(ref_path_material *material, photic_map map, double row) {
    ref_albedo_prepare(material->albedos, material->pbr.maps[map].image >= 0 ? 0 : row, row);
}

static photic_status prepare_materials(ref_path_tables *tables, const ref_world *world,
                                       photic_error *error) {
    const photic_material *materials = world->scene->materials.items;
    tables->materials =
        memory_allocate_zeroed(world->scene->materials.count, sizeof *tables->materials);
    if (!tables->materials)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < world->placement_count; i++) {
        const photic_material *own = world->placements[i].material;
        ref_path_material *material = &tables->materials[own - materials];
        const photic_material *pbr = &material->pbr;
        material->pbr = material_as_pbr(own);
        if (is_lambertian(pbr))
            continue;
        material->albedos = albedos_for(tables, pbr);
        if (!material->albedos)
            return FAIL_MEMORY(error);
        prepare_rows(material, PHOTIC_MAP_ROUGHNESS, pbr->roughness);
        if (pbr->clearcoat > 0)
            prepare_rows(material, PHOTIC_MAP_CLEARCOAT_ROUGHNESS, pbr->clearcoat_roughness);
        if (has_sheen(pbr))
            prepare_rows(material, PHOTIC_MAP_SHEEN_ROUGHNESS, ref_sheen_row(pbr->sheen_roughness));
    }
    return ref_lamps_build(&tables->lamps, world, error);
}

photic_status ref_path_prepare(ref_path_tables *tables, const ref_world *world, const stage *stage,
                               photic_error *error) {
    photic_status status = tables->materials ? PHOTIC_OK : prepare_materials(tables, world, error);
    if (status == PHOTIC_OK)
        status = ref_sky_prepare(&tables->sky, stage, error);
    if (status != PHOTIC_OK)
        ref_path_release(tables, world);
    return status;
}

void ref_path_release(ref_path_tables *tables, const ref_world *world) {
    for (ref_albedo_table *table = tables->albedos, *next; table; table = next) {
        next = table->next;
        free(table);
    }
    free(tables->materials);
    free(tables->sky.cells.totals);
    ref_lamps_release(&tables->lamps, world);
    *tables = (ref_path_tables){0};
}
