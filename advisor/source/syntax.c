#include "source/syntax.h"

#include "base/words.h"

enum {
    DEEPEST_CONSTANT = 64, /* also ends `const int n = n;` */
};

long ov_node_line(const OvNode *node)
{
    return ov_file_line(node->span.file, node->span.begin);
}

bool ov_node_is_loop(const OvNode *node)
{
    return node->kind >= OV_NODE_FOR && node->kind <= OV_NODE_DO;
}

bool ov_node_within(const OvNode *node, const OvNode *ancestor)
{
    while (node && node != ancestor) {
        node = node->parent;
    }
    return node != NULL;
}

const OvNode *ov_node_enclosing(const OvNode *node, OvNodeKind kind)
{
    do {
        node = node->parent;
    } while (node && node->kind != kind);
    return node;
}

static const OvNode *child_from(const OvNode *node, guint index)
{
    while (index < node->count && !node->children[index]) {
        index++;
    }
    return index < node->count ? node->children[index] : NULL;
}

const OvNode *ov_node_after(const OvNode *node, const OvNode *root)
{
    for (; node != root && node->parent; node = node->parent) {
        const OvNode *sibling = child_from(node->parent, node->index + 1);
        if (sibling) {
            return sibling;
        }
    }
    return NULL;
}

const OvNode *ov_node_next(const OvNode *node, const OvNode *root)
{
    const OvNode *child = child_from(node, 0);
    return child ? child : ov_node_after(node, root);
}

bool ov_nodes_equal(const OvNode *a, const OvNode *b)
{
    if (!a || !b || a == b) {
        return a == b;
    }
    if (a->kind != b->kind || a->op != b->op || a->symbol != b->symbol || a->count != b->count) {
        return false;
    }
    bool is_nameless = (a->kind == OV_NODE_NAME || a->kind == OV_NODE_MEMBER) && !a->symbol;
    if (is_nameless || a->kind == OV_NODE_OTHER || a->kind == OV_NODE_STRING ||
        (a->kind == OV_NODE_INTEGER && a->integer != b->integer) ||
        (a->kind == OV_NODE_REAL && a->real != b->real) ||
        (a->kind == OV_NODE_CAST && a->type != b->type)) {
        return false;
    }
    for (guint i = 0; i < a->count; i++) {
        if (!ov_nodes_equal(a->children[i], b->children[i])) {
            return false;
        }
    }
    return true;
}

static bool compute(OvOperator op, long left, long right, long *value)
{
    switch (op) {
    case OV_OP_ADD:
        return !__builtin_add_overflow(left, right, value);
    case OV_OP_SUBTRACT:
        return !__builtin_sub_overflow(left, right, value);
    case OV_OP_MULTIPLY:
        return !__builtin_mul_overflow(left, right, value);
    case OV_OP_DIVIDE:
    case OV_OP_REMAINDER:
        *value = right <= 0 ? 0 : op == OV_OP_DIVIDE ? left / right : left % right;
        return right > 0;
    case OV_OP_SHIFT_LEFT:
        return right >= 0 && right < 63 && !__builtin_mul_overflow(left, 1L << right, value);
    case OV_OP_SHIFT_RIGHT:
        *value = left >> CLAMP(right, 0, 63);
        return right >= 0;
    default:
        return false;
    }
}

static bool fits(long value, const OvType *type)
{
    if (type->size <= 0 || type->size >= (long)sizeof(long)) {
        return value >= 0 || !type->is_unsigned;
    }
    long half = 1L << (8 * type->size - 1);
    return type->is_unsigned ? value >= 0 && value < 2 * half : value >= -half && value < half;
}

static bool constant(const OvNode *node, long *value, int depth)
{
    long left = 0;
    long right = 0;
    if (!node || depth > DEEPEST_CONSTANT || !node->type || node->type->kind != OV_TYPE_INTEGER) {
        return false;
    }
    bool known = false;
    if (node->kind == OV_NODE_INTEGER) {
        *value = node->integer;
        return true;
    }
    if (node->kind == OV_NODE_NAME && node->symbol && node->symbol->kind != OV_SYMBOL_PARAMETER) {
        const OvNode *definition = node->symbol->definition;
        known = node->type->is_const && !node->type->is_volatile && definition &&
                definition->kind == OV_NODE_VARIABLE &&
                constant(definition->children[0], value, depth + 1);
    } else if (node->kind == OV_NODE_CAST && node->count == 1) {
        known = constant(node->children[0], value, depth + 1);
    } else if (node->op == OV_OP_NEGATE || node->op == OV_OP_PLUS) {
        known = constant(node->children[0], &right, depth + 1) &&
                compute(node->op == OV_OP_PLUS ? OV_OP_ADD : OV_OP_SUBTRACT, 0, right, value);
    } else if (node->kind == OV_NODE_BINARY) {
        known = constant(node->children[0], &left, depth + 1) &&
                constant(node->children[1], &right, depth + 1) &&
                compute(node->op, left, right, value);
    }
    return known && fits(*value, node->type);
}

bool ov_node_constant(const OvNode *node, long *value)
{
    return constant(node, value, 0);
}

const OvDirective *ov_node_directive(const OvNode *statement, const char *word)
{
    for (const OvConstruct *construct = statement->construct; construct;
         construct = construct->next) {
        if (ov_directive_is(construct->directive, word)) {
            return construct->directive;
        }
    }
    return NULL;
}

OvSpan ov_statement_span(const OvNode *statement)
{
    OvSpan span = statement->span;
    const OvNode *last = statement;
    while (last->kind != OV_NODE_DO && last->kind >= OV_NODE_FOR && last->kind <= OV_NODE_LABEL) {
        bool lacks_else = last->kind == OV_NODE_IF && !last->children[2];
        last = last->children[lacks_else ? 1 : last->count - 1];
    }
    guint next = ov_file_skip_blanks(span.file, span.end);
    bool is_whole =
        !last->in_macro && (last->kind == OV_NODE_BLOCK || last->kind == OV_NODE_DECLARATIONS);
    span.end = !is_whole && span.file->text[next] == ';' ? next + 1 : span.end;
    return span;
}

const OvType *ov_type_referred(const OvType *type)
{
    return type && type->kind == OV_TYPE_REFERENCE ? type->element : type;
}

bool ov_is_threadprivate(const OvSyntax *syntax, const OvSymbol *variable)
{
    const GPtrArray *directives = syntax->thread_private;
    for (guint i = 0; variable->kind == OV_SYMBOL_GLOBAL && i < directives->len; i++) {
        const OvDirective *directive = directives->pdata[i];
        g_autofree char *names = g_strdelimit(g_strdup(directive->argument), ",:", ' ');
        if (ov_word_among(variable->name, names)) {
            return true;
        }
    }
    return variable->is_thread_local;
}
