/* Prepares the materials, lamps and sky for `path`. */
#include "reference/path.h"

static bool is_lambertian(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_UNLIT ||
           (material->metallic == 0 && material->specular_weight == 0 &&
            material->transmission_weight == 0);
}

/* NULL when memory runs out. */
static ref_albedo_table *albedos_for(ref_path_tables *tables, float ior) {
    for (ref_albedo_table *table = tables->albedos; table; table = table->next)
        if (table->ior == ior)
            return table;
    ref_albedo_table *table = memory_allocate_zeroed(1, sizeof *table);
    if (table) {
        table->ior = ior;
        table->next = tables->albedos;
        tables->albedos = table;
    }
    return table;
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
        /* Only a solid's albedo depends on the ior, so the others share one table. */
        material->albedos = albedos_for(tables, pbr->transmission_weight > 0 ? pbr->ior : 1.5F);
        if (!material->albedos)
            return FAIL_MEMORY(error);
        bool mapped = pbr->maps[PHOTIC_MAP_ROUGHNESS].image >= 0;
        ref_albedo_prepare(material->albedos, mapped ? 0 : pbr->roughness, pbr->roughness);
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
