/* `restrict` on the parameters whose possible overlap holds a loop back. */
#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/exclusive.h"
#include "source/patch/loops/overlap.h"

static bool is_c(const OvFile *file)
{
    return g_str_has_suffix(file->path, ".c") || g_str_has_suffix(file->path, ".h");
}

/* The keyword only where the file shows that it is C99 or later, and no C++ can include it. */
static const char *keyword_for(const OvSyntax *syntax, const OvFile *file)
{
    for (guint i = 0; i < syntax->files->len; i++) {
        if (!is_c(syntax->files->pdata[i])) {
            return "__restrict";
        }
    }
    for (guint i = 0; i < syntax->functions->len; i++) {
        const OvNode *function = ((const OvSourceFunction *)syntax->functions->pdata[i])->node;
        OV_EACH_NODE (node, function->span.file == file ? function : NULL) {
            if (node->kind == OV_NODE_DECLARATIONS && node->parent->kind == OV_NODE_FOR) {
                return "restrict";
            }
        }
    }
    return ov_span_names(ov_file_span(file), "restrict") ? "restrict" : "__restrict";
}

static void add_parameter(GPtrArray *parameters, const OvAccess *access, const OvNode *function)
{
    const OvSymbol *symbol = access ? access->storage : NULL;
    if (symbol && symbol->kind == OV_SYMBOL_PARAMETER && symbol->definition &&
        symbol->definition->parent == function && symbol->type->kind == OV_TYPE_POINTER &&
        !symbol->type->library_name && !symbol->type->is_restrict &&
        symbol->type->element->kind != OV_TYPE_POINTER &&
        !g_ptr_array_find(parameters, symbol, NULL)) {
        g_ptr_array_add(parameters, (gpointer)symbol);
    }
}

static bool is_only_read(const OvSymbol *pointer, const OvNode *function)
{
    for (guint i = 0; pointer->uses && i < pointer->uses->len; i++) {
        const OvNode *use = pointer->uses->pdata[i];
        const OvNode *element = ov_element_reached(use);
        const OvNode *user = element->parent;
        bool is_value = user->kind == OV_NODE_BINARY || user->kind == OV_NODE_SUBSCRIPT ||
                        user->op == OV_OP_NEGATE ||
                        (user->kind == OV_NODE_ASSIGN && element->index == 1) ||
                        (user->kind == OV_NODE_VARIABLE && ov_type_is_number(user->type)) ||
                        (user->kind == OV_NODE_CALL && is_c(use->span.file));
        if (ov_node_within(use, function) && !(is_value && ov_type_is_number(element->type))) {
            return pointer->type->element && pointer->type->element->is_const;
        }
    }
    return true;
}

/* The promise covers the whole function and all that it calls, not only the loop. */
static bool check_parameter(const OvRequest *request, OvPatch *patch, const OvSymbol *parameter)
{
    const OvNode *function = request->loop->function->node;
    const OvNode *body = function->children[function->count - 1];
    for (guint i = 0; i < parameter->uses->len; i++) {
        const OvNode *use = parameter->uses->pdata[i];
        bool is_step = ov_node_is_target(use) && use->parent->op;
        if ((ov_use_may_write(use) && !is_step) || ov_variable_escapes(request->facts, parameter)) {
            return ov_refuse(request->refusal, use->span, "the function may point `%s` elsewhere",
                             parameter->name);
        }
    }
    if (function->symbol->owner && function->symbol->owner == parameter->type->element->record) {
        return ov_refuse(request->refusal, parameter->definition->span,
                         "`this` may point to one of `%s`", parameter->name);
    }
    if (!is_only_read(parameter, function)) {
        return ov_check_exclusive(request, patch, parameter, parameter->type->element, body);
    }
    /* Pointers that are only read may well be the same. */
    OV_EACH_NODE (node, body) {
        const OvSymbol *other =
            node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER ? node->symbol : NULL;
        if (other && other != parameter && other->kind <= OV_SYMBOL_FIELD && other->type->element &&
            !ov_declared_within(other, body) && !is_only_read(other, function) &&
            !ov_assume_apart(request, patch, parameter, other)) {
            return false;
        }
    }
    if (ov_effects_of_calls(request->facts, body) & (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN)) {
        return ov_check_exclusive(request, patch, parameter, parameter->type->element, body);
    }
    return true;
}

static bool mark(const OvRequest *request, OvPatch *patch, const OvNode *declaration,
                 const char *keyword)
{
    const OvFile *file = declaration->span.file;
    const char *name = declaration->symbol->name;
    guint at = declaration->name_offset;
    if (declaration->in_macro || !g_str_has_prefix(file->text + at, name)) {
        return ov_refuse(request->refusal, declaration->span, "a macro declares this parameter");
    }
    if (!*name) {
        at = declaration->span.end;
        if (file->text[at - 1] == '*') {
            ov_patch_insert(patch, file, at, "%s", keyword);
        }
        return true; /* a declaration need not repeat the qualifier */
    }
    guint after = ov_token_after_name(declaration).begin;
    bool has_star = memchr(file->text + declaration->span.begin, '*', at - declaration->span.begin);
    if (file->text[after] != '[' && !has_star) {
        return ov_refuse(request->refusal, declaration->span,
                         "a typedef hides whether `%s` is a pointer or an array", name);
    }
    if (file->text[after] != '[') {
        ov_patch_insert(patch, file, at, "%s ", keyword);
        return true;
    }
    if (!g_str_equal(keyword, "restrict")) {
        return ov_refuse(
            request->refusal, declaration->span,
            "`%s` is written as an array, which takes no restrict before C99 or in C++", name);
    }
    ov_patch_insert(patch, file, after + 1, file->text[after + 1] == ']' ? "%s" : "%s ", keyword);
    return true;
}

static bool mark_everywhere(const OvRequest *request, OvPatch *patch, const OvSymbol *parameter)
{
    const OvNode *function = request->loop->function->node;
    const char *keyword = keyword_for(request->facts->syntax, function->span.file);
    const GPtrArray *declarations = function->symbol->declarations;
    guint index = parameter->definition->index;
    for (guint i = 0; i < declarations->len; i++) {
        const OvNode *declaration = declarations->pdata[i];
        if (index < declaration->count && declaration->children[index]->kind == OV_NODE_VARIABLE &&
            !mark(request, patch, declaration->children[index], keyword)) {
            return false;
        }
    }
    return true;
}

static bool check_callers_seen(const OvRequest *request)
{
    const OvSyntax *syntax = request->facts->syntax;
    const OvNode *function = request->loop->function->node;
    for (guint i = 0; i < syntax->files->len; i++) {
        OvSpan block =
            ov_inactive_block(ov_file_span(syntax->files->pdata[i]), function->symbol->name);
        if (block.file) {
            return ov_refuse(request->refusal, block, "an inactive #if block may also call `%s`",
                             function->symbol->name);
        }
    }
    return ov_check_visible(request, function->children[function->count - 1]);
}

bool ov_restrict_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvLoopFacts *loop = request->loop;
    const OvNode *function = loop->function->node;
    /* The compiler moves a region into a function of its own, which has lost the qualifier. */
    if (ov_construct_around(loop->node, "parallel")) {
        return ov_simd_patches(request, patches);
    }
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    const GPtrArray *overlaps = ov_loop_dependences(loop)->overlaps;
    for (guint i = 0; i < overlaps->len; i++) {
        const OvOverlap *overlap = overlaps->pdata[i];
        add_parameter(parameters, overlap->write, function);
        add_parameter(parameters, overlap->other, function);
    }
    if (parameters->len == 0 && overlaps->len > 0) {
        return ov_simd_patches(request, patches); /* members and globals have no such promise */
    }
    if (parameters->len == 0) {
        return ov_refuse(request->refusal, loop->node->span, "no pointers of the loop may overlap");
    }
    g_autoptr(OvPatch) patch = ov_patch_new("restrict(%s)", function->symbol->name);
    if (!check_callers_seen(request)) {
        return false;
    }
    for (guint i = 0; i < parameters->len; i++) {
        const OvSymbol *parameter = parameters->pdata[i];
        if (!check_parameter(request, patch, parameter) ||
            !mark_everywhere(request, patch, parameter)) {
            return false;
        }
        g_ptr_array_add(patch->claims, (gpointer)parameter);
        if (parameter->type->element->record) {
            g_ptr_array_add(patch->claims, parameter->type->element->record);
        }
    }
    g_ptr_array_add(patches, g_steal_pointer(&patch));
    return true;
}
