#include "engine/diagnosis.h"

#include "engine/knowledge/precedents.h"
#include "engine/roofline.h"
#include "engine/treatment.h"
#include "source/patch/diff.h"

/* Writing a patch may take a pass over the whole program, and no budget could try more. */
enum {
    MOST_CHANGES = 40,
};

static bool is_for_vectors(const OvCure *cure)
{
    OvChangeKind kind = cure->change.kind;
    return kind == OV_CHANGE_SOA || kind == OV_CHANGE_SIMD || kind == OV_CHANGE_INTERCHANGE ||
           kind == OV_CHANGE_RESTRICT || kind == OV_CHANGE_FLOAT;
}

static void add_option(OvTreatment *treatment, OvTweakSet option)
{
    for (guint i = 0; i < treatment->options->len; i++) {
        option = g_array_index(treatment->options, OvTweakSet, i) == option ? 0 : option;
    }
    if (option) {
        g_array_append_val(treatment->options, option);
    }
}

static void write_patches(OvWorkspace *workspace, const OvCure *cure, OvTreatment *treatment)
{
    const OvWorkload *program = workspace->study->program;
    g_auto(OvRefusal) refusal = {0};
    g_autoptr(
        GPtrArray) patches = ov_patches_for(workspace->reading->facts, &cure->change, &refusal);
    while (patches->len > 0) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_autoptr(OvPatch) patch = g_ptr_array_steal_index(patches, 0);
        g_ptr_array_add(alone, patch);
        g_autofree char *diff = ov_patches_diff(alone, ov_patch_directory(program), &refusal);
        if (diff && *diff) {
            add_option(treatment,
                       ov_catalog_add_patch(workspace->catalog, g_steal_pointer(&patch)));
        }
    }
    if (refusal.reason && !cure->finding->refusal) {
        g_autofree char *file = ov_workload_relative(program, refusal.file->path);
        cure->finding->refusal = g_strdup_printf("%s:%ld: %s", file, refusal.line, refusal.reason);
    }
}

static const void *site_of(const OvSourceFacts *facts, const OvNode *node)
{
    const OvLoopFacts *loop = node ? ov_loop_at(facts, node) : NULL;
    while (loop && loop->parent) {
        loop = loop->parent;
    }
    return loop;
}

/* Vectors cannot help a loop that waits for memory; loading less can. */
static void heed_roofline(const OvWorkspace *workspace, const OvCure *cure, OvTreatment *treatment)
{
    const OvReading *reading = workspace->reading;
    const OvNode *node = cure->change.loop;
    const OvSourceLoop *loop =
        node ? g_hash_table_lookup(reading->described, ov_loop_at(reading->facts, node)) : NULL;
    if (!loop || !treatment->is_for_vectors || !ov_is_at_memory_roof(loop->roofline) ||
        ov_warned(workspace->study->warnings, "roofs_disturbed")) {
        return;
    }
    OvFinding *finding = cure->finding;
    g_autofree char *evidence = finding->evidence;
    treatment->is_doubtful =
        cure->change.kind != OV_CHANGE_SOA && cure->change.kind != OV_CHANGE_INTERCHANGE;
    finding->evidence = g_strdup_printf("%s; the loop is at %.0f%% of the bandwidth roof, so %s",
                                        evidence, 100 * loop->roofline->limit_ratio,
                                        treatment->is_doubtful ? "vectors may gain little"
                                                               : "loading less is the way to gain");
}

static int doubtful_last(const void *left, const void *right)
{
    return (*(OvTreatment *const *)left)->is_doubtful - (*(OvTreatment *const *)right)->is_doubtful;
}

void ov_diagnose(OvWorkspace *workspace, const OvTrial *profiled)
{
    OvContest *contest = workspace->contest;
    GPtrArray *treatments = workspace->space.treatments;
    g_autoptr(GArray) cures = ov_find_source_causes(workspace, profiled);
    workspace->reading->features = ov_describe_program(workspace->reading);
    int changes = 0;
    for (guint i = 0; i < cures->len; i++) {
        const OvCure *cure = &g_array_index(cures, OvCure, i);
        OvTreatment *treatment = ov_treatment_for(treatments, cure->finding);
        OvTweakSet flags = cure->tweaks ? ov_catalog_set(contest->catalog, cure->tweaks) : 0;
        if (cure->change.kind != OV_CHANGE_NONE && ++changes <= MOST_CHANGES) {
            write_patches(workspace, cure, treatment);
        }
        add_option(treatment, flags);
        treatment->is_for_vectors |= is_for_vectors(cure) || (flags & ~contest->catalog->run_time);
        treatment->needs |= cure->needs ? ov_catalog_set(contest->catalog, cure->needs) : 0;
        treatment->needs |=
            treatment->is_for_vectors ? ov_catalog_set(contest->catalog, "O3 native") : 0;
        treatment->site = site_of(workspace->reading->facts, cure->change.loop);
        if (i == 0 || cure[-1].finding != cure->finding) {
            heed_roofline(workspace, cure, treatment);
        }
        ov_treatment_show(contest, treatment, ov_treatment_first(contest, treatment, true));
    }
    g_ptr_array_sort(treatments, doubtful_last);
    for (guint i = 0; i < workspace->study->findings->len; i++) {
        const OvFinding *finding = workspace->study->findings->pdata[i];
        contest->bars_relaxed_maths |= g_str_equal(finding->rule, "unsafe-fast-math");
    }
}
