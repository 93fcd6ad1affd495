#include "source/forms.h"
#include "source/reader/reader.h"

#include <string.h>

/* Whatever walks the tree may recurse, so its depth is bounded. */
enum {
    DEEPEST_NODE = 1000,
};

typedef struct {
    OvReader *reader;
    OvNode *parent;
} Visit;

static enum CXChildVisitResult keep_first(CXCursor child, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData first)
{
    *(CXCursor *)first = child;
    return CXChildVisit_Break;
}

CXCursor ov_first_child(CXCursor cursor)
{
    CXCursor first = clang_getNullCursor();
    clang_visitChildren(cursor, keep_first, &first);
    return first;
}

static enum CXChildVisitResult note_mention(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data)
{
    const Visit *visit = data;
    if (cursor.kind != CXCursor_TypeRef) {
        return CXChildVisit_Recurse;
    }
    const OvType *named = ov_reader_type(visit->reader, clang_getCursorType(cursor));
    const OvType *held = ov_type_base(named);
    if (held->record) {
        OvMention *mention = ov_syntax_take(visit->reader->syntax, sizeof *mention);
        mention->span =
            ov_reader_span(visit->reader, cursor, visit->parent->span, &mention->in_macro);
        mention->owner = visit->parent;
        mention->type = named;
        g_ptr_array_add(held->record->mentions, mention);
    }
    return CXChildVisit_Continue;
}

void ov_reader_note_mentions(OvReader *reader, CXCursor cursor, OvNode *owner)
{
    Visit visit = {reader, owner};
    if (note_mention(cursor, cursor, &visit) == CXChildVisit_Recurse) {
        clang_visitChildren(cursor, note_mention, &visit);
    }
}

static enum CXChildVisitResult note_own_mention(CXCursor cursor, CXCursor parent, CXClientData data)
{
    note_mention(cursor, parent, data);
    return CXChildVisit_Continue;
}

void ov_reader_note_type_names(OvReader *reader, CXCursor cursor, OvNode *owner)
{
    clang_visitChildren(cursor, note_own_mention, &(Visit){reader, owner});
}

OvNode *ov_reader_new_node(OvReader *reader, OvNodeKind kind, CXCursor cursor, OvNode *parent)
{
    OvNode *node = ov_syntax_take(reader->syntax, sizeof *node);
    bool in_macro = false;
    node->kind = kind;
    node->parent = parent;
    node->span = ov_reader_span(reader, cursor, parent ? parent->span : (OvSpan){0}, &in_macro);
    node->in_macro = in_macro;
    if (clang_isExpression(cursor.kind)) {
        node->type = ov_type_referred(ov_reader_type(reader, clang_getCursorType(cursor)));
    }
    return node;
}

OvNode *ov_reader_implicit_this(OvReader *reader, CXCursor member, OvNode *parent)
{
    OvNode *node = ov_syntax_take(reader->syntax, sizeof *node);
    CXType owner = clang_getCursorType(clang_getCursorSemanticParent(member));
    *node = (OvNode){.kind = OV_NODE_THIS,
                     .in_macro = parent->in_macro,
                     .span = {parent->span.file, parent->span.begin, parent->span.begin},
                     .type = ov_reader_pointer_to(reader, ov_reader_type(reader, owner))};
    return node;
}

static enum CXChildVisitResult push_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData data)
{
    const Visit *visit = data;
    OvNode *child = ov_read_node(visit->reader, cursor, visit->parent);
    if (child) {
        g_ptr_array_add(visit->reader->pending, child);
    }
    return CXChildVisit_Continue;
}

guint ov_reader_push_children(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    guint first = reader->pending->len;
    clang_visitChildren(cursor, push_child, &(Visit){reader, parent});
    return first;
}

OvNode *ov_reader_adopt(OvReader *reader, OvNode *node, guint first)
{
    node->count = reader->pending->len - first;
    node->children = ov_syntax_take(reader->syntax, node->count * sizeof(OvNode *));
    for (guint i = 0; i < node->count; i++) {
        OvNode *child = node->children[i] = reader->pending->pdata[first + i];
        if (child) {
            child->parent = node;
            child->index = i;
        }
    }
    g_ptr_array_set_size(reader->pending, (int)first);
    /* With `#define N n + 1`, the product in `2 * N` has no text of its own. */
    if (node->kind == OV_NODE_BINARY && node->count == 2 &&
        node->children[0]->span.end > node->children[1]->span.begin) {
        node->children[0]->in_macro = node->children[1]->in_macro = true;
    }
    return node;
}

static OvNode *read_plainly(OvReader *reader, OvNodeKind kind, CXCursor cursor, OvNode *parent)
{
    OvNode *node = ov_reader_new_node(reader, kind, cursor, parent);
    return ov_reader_adopt(reader, node, ov_reader_push_children(reader, cursor, node));
}

/* Those who read a node rely on its number of children. */
static OvNode *with_count(OvNode *node, guint count)
{
    node->kind = node->count == count ? node->kind : OV_NODE_OTHER;
    node->op = node->count == count ? node->op : OV_OP_NONE;
    return node;
}

static OvNode *evaluate(OvNode *node, CXCursor cursor)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (result && clang_EvalResult_getKind(result) == CXEval_Int) {
        node->kind = OV_NODE_INTEGER;
        node->integer = clang_EvalResult_getAsLongLong(result);
    } else if (result && clang_EvalResult_getKind(result) == CXEval_Float) {
        node->kind = OV_NODE_REAL;
        node->real = clang_EvalResult_getAsDouble(result);
    }
    clang_EvalResult_dispose(result);
    return node;
}

static OvNode *read_name(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    OvNode *node = ov_reader_new_node(reader, OV_NODE_NAME, cursor, parent);
    OvSymbol *symbol = ov_reader_symbol(reader, declaration);
    if (!symbol || node->in_macro || node->span.end - node->span.begin > strlen(symbol->name)) {
        ov_reader_note_mentions(reader, cursor, node);
    }
    if (!symbol || symbol->kind == OV_SYMBOL_OTHER ||
        (symbol->is_system && symbol->type->is_const)) {
        evaluate(node, cursor);
    }
    node->symbol = node->kind == OV_NODE_NAME ? symbol : NULL;
    if (symbol && (symbol->kind == OV_SYMBOL_PARAMETER || !node->type)) {
        node->type = ov_type_referred(symbol->type);
    }
    return node;
}

static OvNode *read_member(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    OvNode *node = ov_reader_new_node(reader, OV_NODE_MEMBER, cursor, parent);
    node->symbol = ov_reader_symbol(reader, declaration);
    guint first = ov_reader_push_children(reader, cursor, node);
    if (reader->pending->len == first) {
        g_ptr_array_add(reader->pending, ov_reader_implicit_this(reader, declaration, node));
    }
    return with_count(ov_reader_adopt(reader, node, first), 1);
}

static OvOperator binary_operator(enum CXBinaryOperatorKind kind)
{
    /* clang-format off */
    static const OvOperator operators[] = {
        [CXBinaryOperator_Mul] = OV_OP_MULTIPLY,    [CXBinaryOperator_MulAssign] = OV_OP_MULTIPLY,
        [CXBinaryOperator_Div] = OV_OP_DIVIDE,      [CXBinaryOperator_DivAssign] = OV_OP_DIVIDE,
        [CXBinaryOperator_Rem] = OV_OP_REMAINDER,   [CXBinaryOperator_RemAssign] = OV_OP_REMAINDER,
        [CXBinaryOperator_Add] = OV_OP_ADD,         [CXBinaryOperator_AddAssign] = OV_OP_ADD,
        [CXBinaryOperator_Sub] = OV_OP_SUBTRACT,    [CXBinaryOperator_SubAssign] = OV_OP_SUBTRACT,
        [CXBinaryOperator_Shl] = OV_OP_SHIFT_LEFT,  [CXBinaryOperator_ShlAssign] = OV_OP_SHIFT_LEFT,
        [CXBinaryOperator_Shr] = OV_OP_SHIFT_RIGHT, [CXBinaryOperator_ShrAssign] = OV_OP_SHIFT_RIGHT,
        [CXBinaryOperator_And] = OV_OP_BIT_AND,     [CXBinaryOperator_AndAssign] = OV_OP_BIT_AND,
        [CXBinaryOperator_Xor] = OV_OP_BIT_XOR,     [CXBinaryOperator_XorAssign] = OV_OP_BIT_XOR,
        [CXBinaryOperator_Or] = OV_OP_BIT_OR,       [CXBinaryOperator_OrAssign] = OV_OP_BIT_OR,
        [CXBinaryOperator_LT] = OV_OP_LESS,         [CXBinaryOperator_GT] = OV_OP_GREATER,
        [CXBinaryOperator_LE] = OV_OP_AT_MOST,      [CXBinaryOperator_GE] = OV_OP_AT_LEAST,
        [CXBinaryOperator_EQ] = OV_OP_EQUAL,        [CXBinaryOperator_NE] = OV_OP_UNEQUAL,
        [CXBinaryOperator_LAnd] = OV_OP_AND,        [CXBinaryOperator_LOr] = OV_OP_OR,
        [CXBinaryOperator_Comma] = OV_OP_COMMA,
    };
    /* clang-format on */
    return kind < G_N_ELEMENTS(operators) ? operators[kind] : OV_OP_NONE;
}

static OvOperator unary_operator(enum CXUnaryOperatorKind kind)
{
    static const OvOperator operators[] = {
        [CXUnaryOperator_PostInc] = OV_OP_POST_INCREMENT,
        [CXUnaryOperator_PostDec] = OV_OP_POST_DECREMENT,
        [CXUnaryOperator_PreInc] = OV_OP_PRE_INCREMENT,
        [CXUnaryOperator_PreDec] = OV_OP_PRE_DECREMENT,
        [CXUnaryOperator_AddrOf] = OV_OP_ADDRESS,
        [CXUnaryOperator_Deref] = OV_OP_DEREFERENCE,
        [CXUnaryOperator_Plus] = OV_OP_PLUS,
        [CXUnaryOperator_Minus] = OV_OP_NEGATE,
        [CXUnaryOperator_Not] = OV_OP_BIT_NOT,
        [CXUnaryOperator_LNot] = OV_OP_NOT,
    };
    return kind < G_N_ELEMENTS(operators) ? operators[kind] : OV_OP_NONE;
}

static OvNode *read_operator(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    bool is_unary = cursor.kind == CXCursor_UnaryOperator;
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(cursor);
    OvOperator op = is_unary ? unary_operator(clang_getCursorUnaryOperatorKind(cursor))
                             : binary_operator(binary);
    bool assigns = cursor.kind == CXCursor_CompoundAssignOperator ||
                   (!is_unary && binary == CXBinaryOperator_Assign);
    OvNodeKind kind = assigns    ? OV_NODE_ASSIGN
                      : !op      ? OV_NODE_OTHER
                      : is_unary ? OV_NODE_UNARY
                                 : OV_NODE_BINARY;
    OvNode *node = read_plainly(reader, kind, cursor, parent);
    node->op = op;
    if (node->type->kind == OV_TYPE_ARRAY && op != OV_OP_DEREFERENCE) {
        node->type = ov_reader_pointer_to(reader, node->type->element); /* from a parameter */
    }
    return with_count(node, is_unary ? 1 : 2);
}

/* Most of what libclang leaves unexposed is an implicit step around one expression. */
static OvNode *read_wrapper(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    CXCursor inner = ov_first_child(cursor);
    bool is_implicit =
        clang_isExpression(inner.kind) &&
        (cursor.kind == CXCursor_ParenExpr ||
         clang_equalRanges(clang_getCursorExtent(cursor), clang_getCursorExtent(inner)));
    OvNode *node = is_implicit ? ov_read_node(reader, inner, parent)
                               : read_plainly(reader, OV_NODE_OTHER, cursor, parent);
    if (node && cursor.kind == CXCursor_ParenExpr) {
        node->in_parentheses = true;
    }
    return node;
}

static OvNode *read_lambda(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    OvNode *node = read_plainly(reader, OV_NODE_LAMBDA, cursor, parent);
    *ov_reader_node_at(reader, cursor) = node;
    return node;
}

static OvNode *read_expression(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    switch (cursor.kind) {
    case CXCursor_UnexposedExpr:
    case CXCursor_ParenExpr:
        return read_wrapper(reader, cursor, parent);
    case CXCursor_DeclRefExpr:
        return read_name(reader, cursor, parent);
    case CXCursor_MemberRefExpr:
        return read_member(reader, cursor, parent);
    case CXCursor_CallExpr:
        return ov_read_call(reader, cursor, parent);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return read_operator(reader, cursor, parent);
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
        return evaluate(ov_reader_new_node(reader, OV_NODE_OTHER, cursor, parent), cursor);
    case CXCursor_UnaryExpr: {
        OvNode *node = evaluate(read_plainly(reader, OV_NODE_OTHER, cursor, parent), cursor);
        node->is_sizeof = true;
        return node;
    }
    case CXCursor_StringLiteral:
        return ov_reader_new_node(reader, OV_NODE_STRING, cursor, parent);
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        return ov_reader_new_node(reader, OV_NODE_NULL, cursor, parent);
    case CXCursor_CXXThisExpr:
        return ov_reader_new_node(reader, OV_NODE_THIS, cursor, parent);
    case CXCursor_ArraySubscriptExpr:
        return with_count(read_plainly(reader, OV_NODE_SUBSCRIPT, cursor, parent), 2);
    case CXCursor_ConditionalOperator:
        return with_count(read_plainly(reader, OV_NODE_CONDITIONAL, cursor, parent), 3);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return with_count(read_plainly(reader, OV_NODE_CAST, cursor, parent), 1);
    case CXCursor_InitListExpr:
        return read_plainly(reader, OV_NODE_LIST, cursor, parent);
    case CXCursor_CXXNewExpr:
        return read_plainly(reader, OV_NODE_NEW, cursor, parent);
    case CXCursor_CXXDeleteExpr:
        return with_count(read_plainly(reader, OV_NODE_DELETE, cursor, parent), 1);
    case CXCursor_LambdaExpr:
        return read_lambda(reader, cursor, parent);
    default:
        return read_plainly(reader, OV_NODE_OTHER, cursor, parent);
    }
}

OvNode *ov_read_node(OvReader *reader, CXCursor cursor, OvNode *parent)
{
    OvNode *node = NULL;
    if (++reader->depth > DEEPEST_NODE) {
        node = ov_reader_new_node(reader, OV_NODE_OTHER, cursor, parent);
        ov_syntax_add_problem(reader->syntax, node->span.file->path, ov_node_line(node),
                              "it is nested too deeply to be read");
        g_array_append_val(reader->errors, node->span);
    } else if (clang_isExpression(cursor.kind)) {
        node = read_expression(reader, cursor, parent);
    } else if (clang_isStatement(cursor.kind)) {
        node = ov_read_statement(reader, cursor, parent);
    } else if (clang_isDeclaration(cursor.kind)) {
        node = ov_read_declaration(reader, cursor, parent);
    } else if (cursor.kind == CXCursor_MemberRef) {
        node = read_name(reader, cursor, parent); /* in a designator, offsetof or a constructor */
    } else if (cursor.kind == CXCursor_TypeRef || cursor.kind == CXCursor_CXXBaseSpecifier) {
        ov_reader_note_mentions(reader, cursor, parent);
    }
    reader->depth--;
    return node;
}
