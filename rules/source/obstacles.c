#include "rules/source/obstacles.h"

#include "base/words.h"

enum {
    DEEPEST_INLINING = 3,
    FEW_ELEMENTS = 16,
};

bool ov_call_is_square_root(const OvCall *call)
{
    const char *name = call->name + (g_str_has_prefix(call->name, "__builtin_") ? 10 : 0);
    return ov_words_contain(OV_WORDS("sqrt", "sqrtf"), name);
}

/* Compilers multiply instead. */
static bool is_square(const OvCall *call)
{
    if (!g_str_has_prefix(call->name, "pow") || call->node->count != 2) {
        return false;
    }
    const OvNode *exponent = call->node->children[1];
    return (exponent->kind == OV_NODE_INTEGER && exponent->integer == 2) ||
           (exponent->kind == OV_NODE_REAL && exponent->real == 2);
}

static const OvCall *errno_call_among(const OvSourceFacts *facts, const GPtrArray *calls, int depth)
{
    const OvCall *root = NULL;
    for (guint i = 0; i < calls->len; i++) {
        const OvCall *call = calls->pdata[i];
        if (!(call->effects & OV_EFFECT_ERRNO) || is_square(call)) {
            continue;
        }
        if (call->kind != OV_CALL_MATHS) {
            call = call->callee && depth < DEEPEST_INLINING
                       ? errno_call_among(facts, ov_function_calls(facts, call->callee), depth + 1)
                       : NULL;
        }
        if (call && !ov_call_is_square_root(call)) {
            return call;
        }
        root = root ? root : call;
    }
    return root;
}

const OvCall *ov_errno_call(const OvLoopFacts *loop)
{
    return errno_call_among(loop->facts, ov_loop_calls(loop), 0);
}

static bool carries_memory(const OvLoopFacts *loop)
{
    const GPtrArray *carried = ov_loop_dependences(loop)->carried;
    for (guint i = 0; i < carried->len; i++) {
        const OvDependence *dependence = carried->pdata[i];
        if (!dependence->is_reduction ||
            ov_access_stride(dependence->write, loop).kind != OV_STRIDE_CONSTANT) {
            return true;
        }
    }
    return false;
}

/* Then it ends before vector code would pay, whatever its bounds say. */
static bool walks_a_tiny_array(const OvLoopFacts *loop)
{
    const GPtrArray *accesses = ov_loop_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        const OvNode *node = access->node;
        const OvType *array = node->kind == OV_NODE_SUBSCRIPT ? node->children[0]->type : NULL;
        if (array && array->kind == OV_TYPE_ARRAY && array->count > 1 &&
            array->count < FEW_ELEMENTS && ov_access_stride(access, loop).kind == OV_STRIDE_UNIT) {
            return true;
        }
    }
    return false;
}

bool ov_could_vectorize(const OvLoopFacts *loop)
{
    return ov_loop_is_leaf(loop) && !ov_loop_is_short(loop) && !loop->early_exit &&
           !ov_loop_dependences(loop)->obstacle && !ov_carries_a_scalar(loop) &&
           !carries_memory(loop) && !walks_a_tiny_array(loop) &&
           !(ov_effects_of_calls(loop->facts, loop->node->children[OV_LOOP_BODY]) &
             (OV_EFFECT_OPENMP | OV_EFFECT_ALLOCATES | OV_EFFECT_IO | OV_EFFECT_UNKNOWN));
}

static bool is_blocked(const OvSite *site, const OvLoopVerdict *verdict, OvBlocker blocker,
                       guint others)
{
    bool is_named = verdict->blocker == blocker || (others & (1U << verdict->blocker));
    if (verdict->code != OV_CODE_SCALAR) {
        /* gcc computes the terms in vectors, and then adds them one by one. */
        return blocker == OV_BLOCKER_REDUCTION && verdict->blocker == blocker;
    }
    if ((blocker == OV_BLOCKER_REDUCTION || blocker == OV_BLOCKER_ERRNO) &&
        verdict->relaxed_code != OV_CODE_UNKNOWN) {
        return verdict->relaxed_code == OV_CODE_VECTOR && (is_named || site->loop);
    }
    return is_named;
}

char *ov_compilers_blocked(const OvSite *site, OvBlocker blocker, guint others)
{
    g_auto(GStrv) names = NULL;
    for (guint i = 0; site->judged && i < site->judged->verdicts->len; i++) {
        const OvLoopVerdict *verdict = site->judged->verdicts->pdata[i];
        g_autofree char *name = g_path_get_basename(verdict->compiler);
        if (is_blocked(site, verdict, blocker, others) && !ov_words_contain(names, name)) {
            ov_words_add(&names, name);
        }
    }
    return names ? g_strjoinv(" and ", names) : NULL;
}
