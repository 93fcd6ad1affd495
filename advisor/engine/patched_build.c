#include "engine/patched_build.h"

#include "engine/reading.h"
#include "model/places.h"
#include "source/patch/diff.h"
#include "source/patch/overlay.h"

#include <stdlib.h>

static const OvOverlay *overlay_for(OvWorkspace *workspace, OvTweakSet set, GError **error)
{
    OvOverlay *overlay = g_hash_table_lookup(workspace->overlays, &set);
    if (!overlay) {
        g_autoptr(GPtrArray) patches = ov_catalog_patches(workspace->catalog, set);
        overlay = ov_overlay_make(workspace->host, workspace->study->program,
                                  workspace->reading->syntax->files, patches, error);
        g_hash_table_insert(workspace->overlays, g_memdup2(&set, sizeof set), overlay);
    }
    return overlay;
}

void ov_prepare_patched_build(OvWorkspace *workspace, OvContender *contender)
{
    if (!contender->patches || workspace->project) {
        return;
    }
    g_autoptr(GError) failure = NULL;
    const OvOverlay *overlay = overlay_for(workspace, contender->patches, &failure);
    g_strfreev(contender->build_flags);
    contender->build_flags =
        overlay ? ov_overlay_flags(overlay, contender->trial->variant->flags, &failure) : NULL;
    contender->overlay = overlay ? overlay->workload : NULL;
    if (failure) {
        contender->trial->status = OV_STATUS_BUILD_FAILED;
        contender->trial->detail = g_strdup(failure->message);
    }
}

void ov_profile_leave_overlay(const OvWorkspace *workspace, const OvContender *contender,
                              OvProfile *profile)
{
    const OvOverlay *overlay = g_hash_table_lookup(workspace->overlays, &contender->patches);
    if (overlay) {
        ov_places_move(&ov_profile_type, profile, ov_place_drop_root, overlay->root);
    }
}

static void unpatch_line(char **file, long *line, const void *patches)
{
    g_autoptr(GPtrArray) edited = ov_patches_files(patches);
    g_autofree char *path = realpath(*file, NULL);
    for (guint i = 0; i < edited->len; i++) {
        if (*line > 0 && g_strcmp0(path, ((OvFile *)edited->pdata[i])->path) == 0) {
            *line = ov_patches_original_line(patches, edited->pdata[i], *line);
        }
    }
}

void ov_profile_unpatch_lines(const OvWorkspace *workspace, const OvContender *contender,
                              OvProfile *profile)
{
    g_autoptr(GPtrArray) patches = ov_catalog_patches(workspace->catalog, contender->patches);
    if (patches->len > 0) {
        ov_places_move(&ov_profile_type, profile, unpatch_line, patches);
    }
}
