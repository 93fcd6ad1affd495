#include "rules/source/shapes.h"

const OvSymbol *ov_receiver_of(const OvSourceFacts *facts, const OvNode *node)
{
    const OvNode *parent = node->parent;
    if (parent->kind == OV_NODE_VARIABLE) {
        return node->index == 0 ? parent->symbol : NULL;
    }
    if (parent->kind == OV_NODE_ASSIGN && parent->op == OV_OP_NONE && node->index == 1) {
        return parent->children[0]->kind == OV_NODE_NAME ? parent->children[0]->symbol : NULL;
    }
    const OvCall *call = ov_call_at(facts, parent);
    if (!call || !call->callee || node->index < parent->has_target) {
        return NULL;
    }
    guint position = node->index - parent->has_target;
    const OvNode *function = call->callee->node;
    return position < function->count && function->children[position]->kind == OV_NODE_VARIABLE
               ? function->children[position]->symbol
               : NULL;
}

bool ov_node_is_in_branch(const OvNode *node, const OvNode *root)
{
    for (; node->parent && node != root; node = node->parent) {
        OvNodeKind kind = node->parent->kind;
        if (node->index > 0 &&
            (kind == OV_NODE_IF || kind == OV_NODE_SWITCH || kind == OV_NODE_CONDITIONAL)) {
            return true;
        }
    }
    return false;
}

const OvSymbol *ov_storage_named(const OvNode *node)
{
    while (node->kind == OV_NODE_SUBSCRIPT || node->op == OV_OP_DEREFERENCE ||
           node->op == OV_OP_ADDRESS || (node->kind == OV_NODE_CAST && node->count == 1) ||
           (node->kind == OV_NODE_MEMBER && node->children[0]->kind == OV_NODE_SUBSCRIPT)) {
        node = node->children[0];
    }
    return node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER ? node->symbol : NULL;
}

bool ov_node_is_real(const OvNode *node)
{
    return node && node->type && ov_type_referred(node->type)->kind == OV_TYPE_REAL;
}

bool ov_moves_in_order(const OvAccess *access, const OvLoopFacts *loop)
{
    OvStrideKind kind = ov_access_stride(access, loop).kind;
    return kind == OV_STRIDE_UNIT || kind == OV_STRIDE_N;
}

bool ov_carries_a_scalar(const OvLoopFacts *loop)
{
    const GPtrArray *scalars = ov_loop_scalars(loop);
    for (guint i = 0; i < scalars->len; i++) {
        if (((OvScalar *)scalars->pdata[i])->role == OV_SCALAR_CARRIED) {
            return true;
        }
    }
    return false;
}
