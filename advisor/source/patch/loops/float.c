/* Keeps arithmetic on floats in single precision, where only literals and functions widen it. */
#include "source/patch/loops/kinds.h"
#include "source/tokens.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char WITH_FLOAT_FORM[] =
    "sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh "
    "tanh erf erfc fabs fmin fmax fmod floor ceil round trunc hypot copysign fma";

typedef struct {
    GPtrArray *causes; /* OvNode: the literals and calls to change */
    bool has_float;
    const OvNode *obstacle;
    const char *reason;
} Survey;

static bool is_real_of(const OvType *type, long size)
{
    return type && type->kind == OV_TYPE_REAL && type->size == size;
}

static bool is_float(const OvType *type)
{
    return is_real_of(ov_type_referred(type), sizeof(float));
}

static bool is_arithmetic(const OvNode *node)
{
    return (node->kind == OV_NODE_BINARY && node->op <= OV_OP_DIVIDE) || node->op == OV_OP_NEGATE ||
           node->op == OV_OP_PLUS || node->kind == OV_NODE_CONDITIONAL;
}

static void block(Survey *survey, const OvNode *node, const char *reason)
{
    if (!survey->obstacle) {
        survey->obstacle = node;
        survey->reason = reason;
    }
}

/* Walks an expression that computes in double, down to what is not double. */
static void survey_value(Survey *survey, const OvNode *node)
{
    if (!is_real_of(node->type, sizeof(double))) {
        survey->has_float |= is_float(node->type);
        if (!is_float(node->type) && node->type->kind != OV_TYPE_INTEGER) {
            block(survey, node, "is of a wider type");
        }
    } else if (node->in_macro && (node->kind != OV_NODE_REAL || node->parent->in_macro)) {
        block(survey, node, "comes out of a macro");
    } else if (node->kind == OV_NODE_REAL) {
        if (node->real != 0 && (fabs(node->real) < FLT_MIN || fabs(node->real) > FLT_MAX)) {
            block(survey, node, "is beyond the range of a float");
        }
        g_ptr_array_add(survey->causes, (gpointer)node);
    } else if (is_arithmetic(node) || ov_is_library_call(node, WITH_FLOAT_FORM)) {
        if (node->kind == OV_NODE_CALL) {
            g_ptr_array_add(survey->causes, (gpointer)node);
        }
        for (guint i = node->kind == OV_NODE_CONDITIONAL; i < node->count; i++) {
            survey_value(survey, node->children[i]);
        }
    } else {
        block(survey, node, "is a double in its own right");
    }
}

/* Whether the double that `value` gives is at once rounded to a float, or compared with one. */
static bool ends_as_float(const OvNode *value)
{
    const OvNode *user = value->parent;
    if (user->kind == OV_NODE_BINARY && user->op >= OV_OP_LESS && user->op <= OV_OP_AT_LEAST) {
        return is_float(user->children[1 - value->index]->type);
    }
    if (user->kind == OV_NODE_ASSIGN) {
        return value->index == 1 && is_float(user->children[0]->type);
    }
    return (user->kind == OV_NODE_VARIABLE || user->kind == OV_NODE_CAST) && is_float(user->type);
}

static void narrow(OvPatch *patch, const OvNode *cause)
{
    OvSpan span = cause->span;
    const OvFile *file = span.file;
    if (cause->kind == OV_NODE_REAL) {
        g_autofree char *text = ov_span_text(span);
        bool is_named = cause->in_macro || !(g_ascii_isdigit(*text) || *text == '.');
        ov_patch_insert(patch, file, is_named ? span.begin : span.end, "%s",
                        is_named ? "(float)" : "f");
        return;
    }
    /* std::sqrtf is missing from some libraries, and sqrtf is in all. */
    OvSpan name = span;
    ov_span_find(span, cause->symbol->name, &name);
    ov_patch_replace(patch, (OvSpan){file, span.begin, name.end}, "%sf", cause->symbol->name);
}

static bool names_its_function(const OvNode *cause)
{
    return cause->kind != OV_NODE_CALL ||
           ov_span_names(
               (OvSpan){cause->span.file, cause->span.begin, cause->children[0]->span.begin},
               cause->symbol->name);
}

bool ov_float_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvNode *loop = request->loop->node;
    g_autoptr(OvPatch) patch = ov_patch_new("float@%ld", ov_node_line(loop));
    Survey blocked = {0};
    OV_EACH_NODE (node, loop->children[OV_LOOP_BODY]) {
        if (node->kind < OV_NODE_INTEGER || !is_real_of(node->type, sizeof(double)) ||
            !ends_as_float(node)) {
            continue;
        }
        g_autoptr(GPtrArray) causes = g_ptr_array_new();
        /* A compound assignment and a comparison bring a float of their own. */
        Survey survey = {causes, node->parent->op != OV_OP_NONE};
        survey_value(&survey, node);
        for (guint i = 0; i < causes->len; i++) {
            if (!names_its_function(causes->pdata[i])) {
                block(&survey, causes->pdata[i], "comes out of a macro");
            }
        }
        for (guint i = 0; !survey.obstacle && survey.has_float && i < causes->len; i++) {
            narrow(patch, causes->pdata[i]);
            g_ptr_array_add(patch->claims, causes->pdata[i]);
        }
        blocked = blocked.obstacle ? blocked : survey;
    }
    if (patch->edits->len == 0 && blocked.obstacle) {
        g_autofree char *text = ov_span_phrase(blocked.obstacle->span);
        return ov_refuse(request->refusal, blocked.obstacle->span, "`%s` %s", text, blocked.reason);
    }
    if (patch->edits->len == 0) {
        return ov_refuse(
            request->refusal, loop->span,
            "no double literal or function in the loop gives a result that ends as a float");
    }
    patch->reorders_maths = true;
    ov_patch_assume(patch, "Single precision is enough for the intermediate values; results change "
                           "in their last digits");
    g_ptr_array_add(patches, g_steal_pointer(&patch));
    return true;
}
