#include "source/patch/layout/soa.h"

#include "base/words.h"
#include "source/tokens.h"

#include <string.h>

/* A changed name, and the text in which it has that meaning; with no file, all text. */
typedef struct {
    const OvSymbol *symbol;
    OvSpan scope;
} Name;

static const OvSymbol *function_of(const OvSymbol *parameter)
{
    const OvNode *declaration = parameter->declarations ? parameter->declarations->pdata[0] : NULL;
    return declaration && parameter->kind == OV_SYMBOL_PARAMETER ? declaration->parent->symbol
                                                                 : NULL;
}

static void add_name(GArray *names, const OvSymbol *symbol)
{
    Name name = {symbol};
    const OvNode *declaration = symbol->declarations->pdata[0];
    const OvNode *routine = ov_routine_of(declaration);
    if (routine) {
        name.scope = (OvSpan){declaration->span.file, declaration->span.begin, routine->span.end};
    }
    if (*symbol->name) {
        g_array_append_val(names, name);
    }
}

static GArray *changed_names(const OvSoa *soa)
{
    GArray *names = g_array_new(FALSE, FALSE, sizeof(Name));
    for (guint i = 0; i < soa->holders->len; i++) {
        const OvSymbol *holder = soa->holders->pdata[i];
        add_name(names, holder);
        if (function_of(holder)) {
            add_name(names, function_of(holder));
        }
    }
    for (guint i = 0; i < soa->aliases->len; i++) {
        add_name(names, soa->aliases->pdata[i]);
    }
    return names;
}

static bool is_named_in(const Name *name, OvSpan text, OvSpan *found)
{
    if (name->scope.file && name->scope.file != text.file) {
        return false;
    }
    if (name->scope.file) {
        text.begin = MAX(text.begin, name->scope.begin);
        text.end = MIN(text.end, name->scope.end);
    }
    return ov_span_find(text, name->symbol->name, found);
}

/* A header's guard leaves out, the second time, what was read the first. */
static bool is_read_elsewhere(const OvSyntax *syntax, OvSpan inactive)
{
    OvSpan first = ov_preprocessor_word(ov_token_at(inactive.file, inactive.begin));
    OvSpan second = ov_preprocessor_word(ov_token_after(ov_token_after(first)));
    for (guint i = 0; ov_token_is(first, "ifndef") && ov_token_is(second, "define") &&
                      i < syntax->declarations->len;
         i++) {
        if (ov_span_holds(inactive, ((OvNode *)syntax->declarations->pdata[i])->span)) {
            return true;
        }
    }
    return false;
}

static bool check_file(OvSoa *soa, const OvFile *file, const GArray *names)
{
    g_autoptr(GArray) lines = ov_preprocessor_lines(ov_file_span(file));
    for (guint n = 0; n < names->len; n++) {
        const Name *name = &g_array_index(names, Name, n);
        OvSpan found;
        for (guint i = 0; i < file->inactive->len; i++) {
            OvSpan inactive = g_array_index(file->inactive, OvSpan, i);
            if (is_named_in(name, inactive, &found) &&
                !is_read_elsewhere(soa->facts->syntax, inactive)) {
                return ov_refuse(soa->refusal, found, "`%s` is named in code that #if leaves out",
                                 name->symbol->name);
            }
        }
        for (guint i = 0; i < lines->len; i++) {
            OvSpan line = g_array_index(lines, OvSpan, i);
            OvSpan word = ov_preprocessor_word(line);
            line.begin = word.end;
            if (ov_token_is(word, "pragma") && !ov_token_is(ov_token_after(word), "omp") &&
                is_named_in(name, line, &found)) {
                return ov_refuse(soa->refusal, found, "`%s` is named in a pragma",
                                 name->symbol->name);
            }
        }
    }
    return true;
}

static bool text_names(const char *text, const char *name, bool *is_bare)
{
    g_autoptr(OvFile) file = ov_file_new("", text ? text : "", text ? strlen(text) : 0);
    OvSpan found;
    bool is_named = ov_span_find(ov_file_span(file), name, &found);
    *is_bare = is_named && !ov_token_is(ov_token_after(found), "[");
    /* A vector's size is what it was. */
    return is_named && !g_str_has_prefix(file->text + found.end, ".size()");
}

static bool check_directive(OvSoa *soa, const OvDirective *directive, const Name *name)
{
    const OvSymbol *symbol = name->symbol;
    bool is_bare = false;
    if (name->scope.file && !ov_span_holds(name->scope, directive->span)) {
        return true;
    }
    if (text_names(directive->argument, symbol->name, &is_bare)) {
        return ov_refuse(soa->refusal, directive->span, "`%s` is named in `omp %s`", symbol->name,
                         directive->name);
    }
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        bool is_alias_reference =
            symbol->type->kind == OV_TYPE_REFERENCE && g_ptr_array_find(soa->aliases, symbol, NULL);
        const char *allowed =
            is_alias_reference ? "shared" : "shared private firstprivate lastprivate copyprivate";
        if (text_names(clause->argument, symbol->name, &is_bare) &&
            !(is_bare && ov_word_among(clause->name, allowed))) {
            return ov_refuse(soa->refusal, directive->span, "`%s` is named in a %s clause",
                             symbol->name, clause->name);
        }
    }
    return !ov_directive_is(directive, "target") ||
           ov_refuse(soa->refusal, directive->span, "the array may be mapped to a device here");
}

/* `declare simd` stands before the function whose parameters it names. */
static bool check_declared_simd(OvSoa *soa, const OvDirective *directive)
{
    for (guint i = 0; ov_directive_is(directive, "declare") && i < soa->holders->len; i++) {
        const OvSymbol *holder = soa->holders->pdata[i];
        const OvNode *parameter = function_of(holder) ? holder->declarations->pdata[0] : NULL;
        if (parameter && parameter->span.file == directive->span.file &&
            parameter->parent->span.begin == ov_token_after(directive->span).begin) {
            return ov_soa_refuse(soa, parameter->parent, "takes the array, and has `omp %s`",
                                 directive->name);
        }
    }
    return true;
}

static bool check_visible(OvSoa *soa, const OvSymbol *symbol)
{
    const OvSyntax *syntax = soa->facts->syntax;
    if ((symbol->is_external || symbol->kind == OV_SYMBOL_FIELD) &&
        (!syntax->has_main || syntax->has_fortran)) {
        return ov_soa_refuse(soa, symbol->declarations->pdata[0], "may be used by %s",
                             syntax->has_fortran ? "the Fortran sources, which are not read"
                                                 : "code that was not read: there is no main");
    }
    return true;
}

/* const T * and T * become one type. */
static bool check_overloads(OvSoa *soa, const GArray *names)
{
    for (guint i = 0; i < names->len; i++) {
        const OvSymbol *one = g_array_index(names, Name, i).symbol;
        for (guint j = 0; j < i && one->kind == OV_SYMBOL_FUNCTION && soa->is_cxx; j++) {
            const OvSymbol *other = g_array_index(names, Name, j).symbol;
            g_autoptr(GString) a = g_string_new(one->type->spelling);
            g_autoptr(GString) b = g_string_new(other->type->spelling);
            g_string_replace(a, "const ", "", 0);
            g_string_replace(b, "const ", "", 0);
            if (one != other && one->owner == other->owner && g_str_equal(one->name, other->name) &&
                g_string_equal(a, b) && one->is_external == other->is_external &&
                one->is_const_method == other->is_const_method) {
                return ov_soa_refuse(soa, one->declarations->pdata[0],
                                     "is overloaded on whether the array is const");
            }
        }
    }
    return true;
}

static bool takes_in_constructor(const GArray *names)
{
    bool takes = false;
    for (guint i = 0; i < names->len; i++) {
        takes |= g_array_index(names, Name, i).symbol->is_constructor;
    }
    return takes;
}

/* Calls and members that the tree could not tie to a symbol of ours. */
static bool check_node(OvSoa *soa, const OvNode *node, const GArray *names)
{
    if (ov_is_library_call(node, "make_unique make_shared emplace emplace_back") &&
        takes_in_constructor(names)) {
        for (guint i = node->has_target; i < node->count; i++) {
            if (ov_soa_shape(soa, node->children[i]->type) || ov_is_zero(node->children[i])) {
                return ov_soa_refuse(soa, node, "may pass an array to a constructor that changes");
            }
        }
    }
    bool is_unresolved =
        !node->symbol && (node->kind == OV_NODE_MEMBER || node->kind == OV_NODE_NAME);
    bool is_undefined = node->kind == OV_NODE_CALL && node->symbol && !node->symbol->is_system &&
                        !node->symbol->definition && !node->symbol->owner;
    for (guint i = 0; (is_unresolved || is_undefined) && i < names->len; i++) {
        const Name *name = &g_array_index(names, Name, i);
        if (is_unresolved && !name->scope.file && is_named_in(name, node->span, NULL)) {
            return ov_soa_refuse(soa, node, "may mean the array, in a template");
        }
        if (is_undefined && name->symbol->kind == OV_SYMBOL_GLOBAL && name->symbol->is_external) {
            return ov_refuse(soa->refusal, node->span,
                             "%s is defined in no file that was read, and may use `%s`",
                             node->symbol->name, name->symbol->name);
        }
    }
    return true;
}

bool ov_soa_check_hidden(OvSoa *soa)
{
    const OvSyntax *syntax = soa->facts->syntax;
    g_autoptr(GArray) names = changed_names(soa);
    bool is_clear = check_overloads(soa, names);
    for (guint i = 0; is_clear && i < names->len; i++) {
        is_clear = check_visible(soa, g_array_index(names, Name, i).symbol);
    }
    for (guint i = 0; is_clear && i < syntax->files->len; i++) {
        is_clear = check_file(soa, syntax->files->pdata[i], names);
    }
    for (guint i = 0; is_clear && i < syntax->directives->len; i++) {
        is_clear = check_declared_simd(soa, syntax->directives->pdata[i]);
        for (guint n = 0; is_clear && n < names->len; n++) {
            is_clear =
                check_directive(soa, syntax->directives->pdata[i], &g_array_index(names, Name, n));
        }
    }
    for (guint i = 0; i < syntax->declarations->len; i++) {
        const OvNode *root = syntax->declarations->pdata[i];
        OV_EACH_NODE (node, root) {
            is_clear = is_clear && check_node(soa, node, names);
        }
    }
    return is_clear;
}
