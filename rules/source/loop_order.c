/* A nest whose inner loop jumps through arrays that its outer loop would walk in order. */
#include "rules/source/review.h"

static bool jumps(const OvAccess *access, const OvLoopFacts *loop)
{
    OvStride stride = ov_access_stride(access, loop);
    return stride.kind == OV_STRIDE_N &&
           (stride.bytes == OV_UNKNOWN || stride.bytes >= OV_CACHE_LINE_BYTES);
}

/* Where the outer loop holds more than the inner one, it must be split first; that is always
 * possible if its iterations do not depend on each other. */
static bool may_be_split(const OvLoopFacts *outer)
{
    return outer->inner->len == 1 && !outer->early_exit && !ov_carries_a_scalar(outer) &&
           ov_loop_dependences(outer)->kind == OV_DEPENDENCE_NONE;
}

static void review_nest(OvReview *review, const OvSite *site)
{
    const OvLoopFacts *inner = site->loop;
    const OvLoopFacts *outer = inner ? inner->parent : NULL;
    if (!outer || !ov_loop_is_leaf(inner) || ov_loop_is_short(inner) || ov_loop_is_short(outer) ||
        inner->early_exit || ov_loop_bounds(inner)->kind > OV_BOUNDS_SHIFTED) {
        return;
    }
    const OvAccess *example = NULL;
    long cured = 0;
    long caused = 0;
    long elements = 0;
    const GPtrArray *accesses = ov_nest_accesses(inner);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        elements += access->is_element;
        OvStrideKind across = ov_access_stride(access, outer).kind;
        if (jumps(access, inner) && across == OV_STRIDE_UNIT) {
            example = example ? example : access;
            cured++;
        } else if (ov_access_stride(access, inner).kind == OV_STRIDE_CONSTANT) {
            caused += jumps(access, outer);
        } else if (!jumps(access, inner)) {
            caused += across != OV_STRIDE_CONSTANT && across != OV_STRIDE_UNIT;
        }
    }
    if (!example) {
        return;
    }
    bool is_perfect = ov_loop_only_child(outer) == inner;
    if (cured <= caused ||
        !(is_perfect ? ov_loop_interchange(outer).is_legal : may_be_split(outer))) {
        return;
    }
    const OvSymbol *across = ov_loop_bounds(outer)->counter;
    const OvSymbol *along = ov_loop_bounds(inner)->counter;
    if (!across || !along) {
        return;
    }
    OvFinding *finding = ov_review_add(
        review, site, NULL,
        "`%s` jumps a row in each step of `%s`, but is contiguous in `%s`; %sswap the two loops",
        ov_phrase(review, example->node), along->name, across->name,
        is_perfect ? "" : "move what stands between them into loops of its own, and ");
    long bytes = ov_access_stride(example, inner).bytes;
    g_autofree char *stride =
        bytes == OV_UNKNOWN ? g_strdup("") : g_strdup_printf(", by %ld bytes", bytes);
    finding->evidence = g_strdup_printf("%ld of %ld accesses jump%s; %ld would after the swap",
                                        cured, elements, stride, caused);
    ov_review_cure(review, (OvCure){finding, {OV_CHANGE_INTERCHANGE, inner->node}});
}

static void review_nests(OvReview *review)
{
    for (guint i = 0; i < review->hot->len; i++) {
        review_nest(review, review->hot->pdata[i]);
    }
}

const OvRule ov_loop_order_rule = {"loop-order", .review = review_nests};
