#include "source/patch/loops/checks.h"

#include "base/words.h"

#include <string.h>

/* Anything but the lines of the conditional itself. */
static bool holds_code(OvSpan block)
{
    const OvFile *file = block.file;
    long conditional_line = 0;
    OV_EACH_TOKEN(token, block)
    {
        if (ov_token_is(token, "#") && !ov_token_is(ov_token_after(token), "pragma include")) {
            conditional_line = ov_file_line(file, token.begin);
        } else if (ov_file_line(file, token.begin) != conditional_line) {
            return true;
        }
    }
    return false;
}

/* Whether an #else or #elif parts the two, so that no build has both. Each begins with a "#". */
static bool are_alternatives(OvSpan one, OvSpan other)
{
    OvSpan between = {one.file, MIN(one.begin, other.begin) + 1, MAX(one.begin, other.begin) + 1};
    int depth = 0;
    bool are_parted = false;
    OV_EACH_TOKEN(token, between)
    {
        if (!ov_token_is(token, "#")) {
            continue;
        }
        OvSpan word = ov_token_after(token);
        if (depth > 0 || ov_token_is(word, "if ifdef ifndef")) {
            depth += ov_token_is(word, "if ifdef ifndef") - ov_token_is(word, "endif");
        } else if (ov_token_is(word, "else elif elifdef elifndef endif")) {
            are_parted = !ov_token_is(word, "endif");
        }
    }
    return are_parted;
}

/* `edited` may be NULL. */
static OvSpan inactive_beside(OvSpan span, const char *word, const OvDirective *edited)
{
    for (guint i = 0; i < span.file->inactive->len; i++) {
        OvSpan block = g_array_index(span.file->inactive, OvSpan, i);
        if (block.begin < span.end && span.begin < block.end &&
            (word ? ov_span_names(block, word) : holds_code(block)) &&
            !(edited && are_alternatives(block, edited->span))) {
            return block;
        }
    }
    return (OvSpan){0};
}

OvSpan ov_inactive_block(OvSpan span, const char *word)
{
    return inactive_beside(span, word, NULL);
}

OvSpan ov_lead_in(const OvNode *statement)
{
    const OvNode *parent = statement->parent;
    OvSpan span = {statement->span.file, parent->span.begin, statement->span.begin};
    for (guint i = 0; i < statement->index; i++) {
        const OvNode *earlier = parent->children[i];
        if (earlier && earlier->span.end <= span.end) {
            span.begin = MAX(span.begin, earlier->span.end);
        }
    }
    return span;
}

bool ov_check_written_out(const OvRequest *request, const OvNode *statement,
                          const OvDirective *edited)
{
    if (statement->in_macro) {
        return ov_refuse(request->refusal, statement->span, "this code comes out of a macro");
    }
    OvSpan block = inactive_beside(ov_lead_in(statement), "omp", edited);
    return !block.file || ov_refuse(request->refusal, block,
                                    "an inactive #if block holds another directive for this code");
}

bool ov_check_visible(const OvRequest *request, const OvNode *statement)
{
    OvSpan block = ov_inactive_block(ov_statement_span(statement), NULL);
    return ov_check_written_out(request, statement, NULL) &&
           (!block.file || ov_refuse(request->refusal, block,
                                     "an inactive #if block holds code that was not analysed"));
}

bool ov_check_no_other_pragma(const OvRequest *request, const OvNode *statement)
{
    OvSpan span = ov_lead_in(statement);
    OV_EACH_TOKEN(token, span)
    {
        bool is_foreign =
            ov_token_is(token, "pragma") && !ov_token_is(ov_token_after(token), "omp");
        if (is_foreign || ov_token_is(token, "_Pragma")) {
            return ov_refuse(request->refusal, token,
                             "the loop has another pragma, which must stay directly before it");
        }
    }
    return true;
}

static bool check_variables(const OvRequest *request, const OvDirective *directive,
                            const OvClause *clause)
{
    g_auto(GStrv) words = g_strsplit_set(clause->argument ? clause->argument : "", " ,:()[]", -1);
    for (char **word = words; *word; word++) {
        bool is_variable =
            ov_directive_listing(directive, "private firstprivate lastprivate shared reduction",
                                 *word) == clause;
        if (**word && is_variable && ov_is_macro(request->facts->syntax, *word)) {
            return ov_refuse(request->refusal, clause->span, "the %s clause lists the macro %s",
                             clause->name, *word);
        }
    }
    return true;
}

bool ov_check_directive(const OvRequest *request, const OvDirective *directive)
{
    char *const *known = OV_WORDS(
        "private", "firstprivate", "lastprivate", "shared", "default", "reduction", "schedule",
        "collapse", "ordered", "nowait", "num_threads", "if", "proc_bind", "copyin", "linear",
        "aligned", "safelen", "simdlen", "order", "nontemporal", "update", "read", "write",
        "capture", "compare", "relaxed", "seq_cst", "acq_rel", "acquire", "release", "hint");
    if (directive->in_macro) {
        return ov_refuse(request->refusal, directive->span, "a macro makes the directive");
    }
    if (ov_directive_is(directive, "target") || ov_directive_is(directive, "distribute")) {
        return ov_refuse(request->refusal, directive->span, "the directive offloads to a device");
    }
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        if (!ov_words_contain(known, clause->name)) {
            return ov_refuse(request->refusal, clause->span,
                             "%s is not a clause that is understood here, and may be a macro",
                             clause->name);
        }
        if (!check_variables(request, directive, clause)) {
            return false;
        }
    }
    return true;
}

bool ov_check_lacks_clauses(const OvRequest *request, const OvDirective *directive,
                            const char *names, const char *why)
{
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    for (char **name = words; *name; name++) {
        const OvClause *clause = ov_directive_clause(directive, *name);
        if (clause) {
            return ov_refuse(request->refusal, clause->span, "the %s clause %s", *name, why);
        }
    }
    return true;
}

void ov_patch_assume_rows(OvPatch *patch)
{
    ov_patch_assume(patch, "No stride or row length is zero, and each index stays within its row");
}

void ov_patch_reorders(OvPatch *patch, const char *name)
{
    patch->reorders_maths = true;
    static const char start[] = "The terms of `";
    g_autofree char *quoted = g_strdup_printf("`%s`", name);
    for (char **known = patch->assumptions; known && *known; known++) {
        if (g_str_has_prefix(*known, start)) {
            g_autofree char *before = *known;
            int names_end = (int)(strrchr(before, '`') + 1 - before);
            *known = strstr(before, quoted) ? g_strdup(before)
                                            : g_strdup_printf("%.*s, %s%s", names_end, before,
                                                              quoted, before + names_end);
            return;
        }
    }
    ov_patch_assume(patch, "The terms of %s may be combined in another order", quoted);
}
