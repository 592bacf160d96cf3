/* Hashes of everything that decides a picture's sums. Checkpoints store them, so they cover values
 * one by one, and no name, path, padding or numbering. A field added later must be hashed only
 * where it differs from its default, so that older checkpoints still open. */
#ifndef PHOTIC_CHECKPOINT_FINGERPRINT_H
#define PHOTIC_CHECKPOINT_FINGERPRINT_H

#include "studio/stage.h"

photic_status fingerprint_scene(const photic_scene *scene, uint64_t *fingerprint,
                                photic_error *error);
/* As version 1 has it, which differs for JPEG pictures. */
photic_status fingerprint_old_scene(const photic_scene *scene, uint64_t *fingerprint,
                                    photic_error *error);
/* `settings` are a stage's. The sample count, and what happens after summing, are left out. */
uint64_t fingerprint_views(const photic_camera *cameras, uint32_t count,
                           const photic_settings *settings);
/* Adds the poses or the times of a job's views, if it has any. */
uint64_t fingerprint_poses(uint64_t views, const photic_job *job);

#endif
