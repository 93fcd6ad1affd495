#include "source/patch/loops/exclusive.h"

#include "source/facts/calls.h"
#include "source/patch/loops/overlap.h"

typedef struct {
    const OvRequest *request;
    OvPatch *patch;
    const OvSymbol *storage;
    const OvType *type;
    GHashTable *seen; /* functions and variables */
} Walk;

static bool may_hold(const OvType *holder, const OvType *type)
{
    holder = ov_type_base(holder);
    return !ov_type_is_number(holder) || !ov_type_is_number(type) ||
           (holder->kind == type->kind && holder->size == type->size);
}

static bool check_name(Walk *walk, const OvNode *use, const OvNode *code, bool is_callee)
{
    const OvSymbol *other = use->symbol;
    const OvSymbol *storage = walk->storage;
    if (other == storage) {
        return !is_callee || ov_refuse(walk->request->refusal, use->span,
                                       "`%s` is also used here, in a function that is called there",
                                       storage->name);
    }
    /* What a callee has by way of its parameters was looked at in the call. */
    bool is_own = other->kind > OV_SYMBOL_FIELD || ov_declared_within(other, code);
    /* In q->x it is the field that counts, unless q may point to one of the storage's structs. */
    const OvType *element = storage->type->element;
    bool is_base = use->parent->kind == OV_NODE_MEMBER &&
                   !(element && element->record && use->parent->symbol &&
                     use->parent->symbol->owner == element->record);
    if (is_own || is_base || !other->type->element ||
        !g_hash_table_add(walk->seen, (gpointer)other)) {
        return true;
    }
    if (!may_hold(other->type, walk->type) &&
        ov_storage_relation(walk->request->facts, storage, other).kind != OV_MEMORY_SHARED) {
        return true;
    }
    return ov_assume_apart(walk->request, walk->patch, storage, other);
}

static bool check_code(Walk *walk, const OvNode *code, bool is_callee)
{
    const OvSourceFacts *facts = walk->request->facts;
    OV_EACH_NODE (node, code) {
        if ((node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER) && node->symbol &&
            !check_name(walk, node, code, is_callee)) {
            return false;
        }
        const OvCall *call = ov_call_at(facts, node);
        if (!call) {
            continue;
        }
        const OvNode *body =
            call->kind == OV_CALL_USER && node->symbol ? node->symbol->definition : NULL;
        if (body && g_hash_table_add(walk->seen, (gpointer)body) && !ov_node_within(body, code) &&
            !check_code(walk, body, true)) {
            return false;
        }
        if (!body && (call->effects & OV_EFFECT_UNKNOWN)) {
            return ov_refuse(walk->request->refusal, node->span,
                             "this call cannot be followed, and may use `%s`", walk->storage->name);
        }
    }
    return true;
}

bool ov_check_exclusive(const OvRequest *request, OvPatch *patch, const OvSymbol *storage,
                        const OvType *type, const OvNode *code)
{
    if (storage->kind <= OV_SYMBOL_PARAMETER && ov_type_is_number(storage->type) &&
        !ov_variable_escapes(request->facts, storage)) {
        return true;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return check_code(&(Walk){request, patch, storage, type, seen}, code, false);
}
