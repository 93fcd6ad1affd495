#include "source/patch/change.h"

#include "source/patch/layout/layout.h"
#include "source/patch/loops/kinds.h"

typedef bool Maker(const OvRequest *request, GPtrArray *patches);

static Maker *maker_of(OvChangeKind kind)
{
    switch (kind) {
    case OV_CHANGE_SCHEDULE:
        return ov_schedule_patches;
    case OV_CHANGE_SIMD:
        return ov_simd_patches;
    case OV_CHANGE_REDUCTION:
        return ov_reduction_patches;
    case OV_CHANGE_PADDING:
        return ov_padding_patches;
    case OV_CHANGE_INTERCHANGE:
        return ov_interchange_patches;
    case OV_CHANGE_HOIST:
        return ov_hoist_patches;
    case OV_CHANGE_RESTRICT:
        return ov_restrict_patches;
    case OV_CHANGE_FLOAT:
        return ov_float_patches;
    default:
        return NULL;
    }
}

static GPtrArray *new_patches(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ov_patch_free);
}

/* The node with the same text in another instance of a template. */
static const OvNode *twin_in(const OvSourceFunction *function, const OvNode *original)
{
    OV_EACH_NODE (node, original ? function->node : NULL) {
        if (node->kind == original->kind && ov_spans_equal(node->span, original->span)) {
            return node;
        }
    }
    return NULL;
}

static bool has_same_edits(const OvPatch *a, const OvPatch *b)
{
    for (guint i = 0; i < a->edits->len && a->edits->len == b->edits->len; i++) {
        const OvEdit *left = &g_array_index(a->edits, OvEdit, i);
        const OvEdit *right = &g_array_index(b->edits, OvEdit, i);
        if (!ov_spans_equal(left->span, right->span) || !g_str_equal(left->text, right->text)) {
            return false;
        }
    }
    return a->edits->len == b->edits->len;
}

/* Takes over what the same patch claims and assumes in another instance; false without one. */
static bool join_twin(OvPatch *patch, const GPtrArray *twins)
{
    for (guint i = 0; i < twins->len; i++) {
        const OvPatch *twin = twins->pdata[i];
        if (has_same_edits(patch, twin)) {
            g_ptr_array_extend(patch->claims, twin->claims, NULL, NULL);
            patch->reorders_maths |= twin->reorders_maths;
            for (char **assumption = twin->assumptions; *assumption; assumption++) {
                ov_patch_assume(patch, "%s", *assumption);
            }
            return true;
        }
    }
    return false;
}

/* Instances of a template share their text, so a patch stays only if each of them asks for it. */
static void keep_common(const OvRequest *request, Maker *make, GPtrArray *patches)
{
    const OvSourceFacts *facts = request->facts;
    const OvNode *node = request->loop->node;
    for (guint i = 0; i < facts->loops->len && patches->len > 0; i++) {
        const OvLoopFacts *loop = facts->loops->pdata[i];
        if (loop->function == request->loop->function ||
            !ov_spans_equal(loop->node->span, node->span)) {
            continue;
        }
        const OvNode *declaration =
            request->symbol ? twin_in(loop->function, request->symbol->definition) : NULL;
        OvRequest other = {facts, loop, twin_in(loop->function, request->node),
                           declaration ? declaration->symbol : request->symbol, request->refusal};
        g_autoptr(GPtrArray) twins = new_patches();
        make(&other, twins);
        for (guint k = patches->len; k-- > 0;) {
            if (!join_twin(patches->pdata[k], twins)) {
                g_ptr_array_remove_index(patches, k);
            }
        }
        if (patches->len == 0) {
            ov_refuse(request->refusal, node->span,
                      "the instances of this template would need different patches");
        }
    }
}

static void make_patches(const OvSourceFacts *facts, const OvChange *change, GPtrArray *patches,
                         OvRefusal *refusal)
{
    if (facts->syntax->problems->len > 0) {
        const OvParseProblem *problem = facts->syntax->problems->pdata[0];
        g_autofree char *name = g_path_get_basename(problem->file);
        ov_refuse(refusal, change->loop ? change->loop->span : (OvSpan){0},
                  "the sources could not be read in full (%s:%ld: %s)", name, problem->line,
                  problem->message);
        return;
    }
    if (change->kind == OV_CHANGE_SOA) {
        ov_layout_patches(facts, change, patches, refusal);
        return;
    }
    Maker *make = maker_of(change->kind);
    OvRequest request = {facts, change->loop ? ov_loop_at(facts, change->loop) : NULL, change->node,
                         change->symbol, refusal};
    if (!make || !request.loop) {
        ov_refuse(refusal, change->node ? change->node->span : (OvSpan){0},
                  make ? "the code is in no loop" : "this advice has no patch");
    } else if (make(&request, patches)) {
        keep_common(&request, make, patches);
    }
}

GPtrArray *ov_patches_for(const OvSourceFacts *facts, const OvChange *change, OvRefusal *refusal)
{
    GPtrArray *patches = new_patches();
    make_patches(facts, change, patches, refusal);
    for (guint i = patches->len; i-- > 0;) {
        if (!ov_patch_check(patches->pdata[i], refusal)) {
            g_ptr_array_remove_index(patches, i);
        }
    }
    return patches;
}
