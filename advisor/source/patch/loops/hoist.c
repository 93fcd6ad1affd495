/* One parallel region around a serial loop, in place of one or more in each iteration. */
#include "base/words.h"
#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/hoist_plan.h"
#include "source/patch/loops/lines.h"

#include <string.h>

typedef struct {
    const OvRequest *request;
    OvPatch *patch;
    GArray *steps;
    GPtrArray *own; /* OvSymbol that each thread comes to have for itself */
    GStrv private;  /* those of them that are declared before the loop */
    char *team;     /* the clauses that shape the team, which all regions must agree on */
} Hoist;

static void clear_hoist(Hoist *hoist)
{
    ov_patch_free(hoist->patch);
    g_clear_pointer(&hoist->steps, g_array_unref);
    g_ptr_array_unref(hoist->own);
    g_strfreev(hoist->private);
    g_free(hoist->team);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hoist, clear_hoist)

static bool check_loop(const OvRequest *request)
{
    const OvNode *loop = request->loop->node;
    const OvConstruct *around = ov_construct_reaching(request->facts, loop, "parallel");
    if (loop->construct || around) {
        return ov_refuse(request->refusal, (around ? around : loop->construct)->directive->span,
                         "the loop is not serial code outside all regions");
    }
    if (loop->kind == OV_NODE_RANGE_FOR) {
        return ov_refuse(request->refusal, loop->span,
                         "each thread would evaluate the loop's range");
    }
    const GPtrArray *constructs = request->loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvConstruct *construct = constructs->pdata[i];
        const OvDirective *directive = construct->directive;
        if (ov_span_holds(loop->span, directive->span) && !construct->statement &&
            !ov_construct_around(construct->block, "parallel")) {
            return ov_refuse(request->refusal, directive->span,
                             "this directive would come to bind to the new region");
        }
    }
    OV_EACH_TOKEN(token, loop->span)
    {
        if (ov_token_is(token, "#") && ov_token_is(ov_token_after(token), "if ifdef ifndef")) {
            return ov_refuse(
                request->refusal, token,
                "under another setting of this #if, all threads might run serial code");
        }
    }
    return ov_check_visible(request, loop) && ov_check_no_other_pragma(request, loop) &&
           ov_check_own_lines(request, loop, NULL);
}

/* Each thread runs the head, so what it sets must be each thread's own. */
static bool privatize_head(Hoist *hoist)
{
    const OvRequest *request = hoist->request;
    const OvNode *loop = request->loop->node;
    for (guint slot = 0; slot < OV_LOOP_BODY; slot++) {
        const OvNode *part = loop->children[slot];
        if (part && ov_effects_are_lasting(ov_effects_of_calls(request->facts, part))) {
            return ov_refuse(request->refusal, part->span,
                             "each thread would make this call, and might get another answer");
        }
        OV_EACH_NODE (node, part) {
            if (node->kind != OV_NODE_VARIABLE && (node == part || !ov_node_is_target(node))) {
                continue;
            }
            const OvSymbol *variable = node->symbol;
            bool is_set =
                slot == OV_LOOP_START &&
                (node->kind == OV_NODE_VARIABLE ||
                 (node->kind == OV_NODE_NAME && node->parent->kind == OV_NODE_ASSIGN &&
                  !node->parent->op && !ov_use_within(variable, node->parent->children[1])));
            if (is_set) {
                g_ptr_array_add(hoist->own, (gpointer)variable);
            } else if (!g_ptr_array_find(hoist->own, variable, NULL)) {
                return ov_refuse(request->refusal, node->span,
                                 "the head changes what it does not start, so threads cannot each "
                                 "have their own");
            }
        }
    }
    return true;
}

static bool check_counter(Hoist *hoist, const OvSymbol *counter)
{
    const OvRequest *request = hoist->request;
    const OvNode *loop = request->loop->node;
    for (guint i = 0; counter->uses && i < counter->uses->len; i++) {
        const OvNode *use = counter->uses->pdata[i];
        if (ov_use_may_write(use) && ov_node_within(use, loop->children[OV_LOOP_BODY])) {
            return ov_refuse(request->refusal, use->span, "the body changes the counter `%s`",
                             counter->name);
        }
    }
    bool is_plain = counter->kind != OV_SYMBOL_GLOBAL && ov_type_is_number(counter->type) &&
                    !ov_variable_escapes(request->facts, counter);
    if (is_plain && ov_declared_within(counter, loop)) {
        return true;
    }
    ov_words_add(&hoist->private, counter->name);
    return (is_plain && !ov_variable_live_after(request->facts, counter, loop)) ||
           ov_refuse(request->refusal, loop->span,
                     "each thread needs its own `%s`, but it may be read outside the loop",
                     counter->name);
}

static bool is_team_clause(const OvClause *clause)
{
    return ov_words_contain(OV_WORDS("num_threads", "proc_bind", "if"), clause->name);
}

static bool check_clause(const Hoist *hoist, const OvClause *clause)
{
    const OvRequest *request = hoist->request;
    OV_EACH_NODE (node, request->loop->node) {
        const OvSymbol *variable = node->symbol;
        if (!variable || variable->kind > OV_SYMBOL_FIELD ||
            !ov_span_names(clause->span, variable->name)) {
            continue;
        }
        if (is_team_clause(clause) &&
            (variable->owner || ov_loop_changes(request->loop, variable))) {
            return ov_refuse(request->refusal, clause->span,
                             "the %s clause may change from one iteration to the next",
                             clause->name);
        }
        bool needs_shared = ov_words_contain(
            OV_WORDS("firstprivate", "lastprivate", "reduction", "linear"), clause->name);
        if (needs_shared && g_ptr_array_find(hoist->own, variable, NULL)) {
            return ov_refuse(
                request->refusal, clause->span,
                "`omp for` cannot take `%s` in a %s clause once each thread has its own",
                variable->name, clause->name);
        }
    }
    return true;
}

/* A block's private variables become the new region's, if the loop has no other use for them. */
static bool take_over_private(Hoist *hoist, const OvNode *block, const OvClause *clause)
{
    const OvRequest *request = hoist->request;
    const OvNode *loop = request->loop->node;
    if (!g_str_equal(clause->name, "private") || !clause->argument) {
        return ov_refuse(request->refusal, clause->span,
                         "the %s clause acts at the start or end of each region", clause->name);
    }
    OvSpan before = {loop->span.file, loop->span.begin, block->construct->directive->span.begin};
    OvSpan after = {loop->span.file, block->span.end, loop->span.end};
    g_auto(GStrv) names = g_strsplit(clause->argument, ",", -1);
    for (char **name = names; *name; name++) {
        g_strstrip(*name);
        bool is_plain = !ov_span_find(before, *name, NULL) && !ov_span_find(after, *name, NULL);
        OV_EACH_NODE (node, block) {
            /* An object would be constructed once, not for each iteration. */
            is_plain &=
                node->kind != OV_NODE_NAME || !node->symbol ||
                !g_str_equal(node->symbol->name, *name) ||
                (node->symbol->kind <= OV_SYMBOL_PARAMETER && node->type->kind <= OV_TYPE_POINTER);
        }
        if (!is_plain) {
            return ov_refuse(request->refusal, clause->span,
                             "`%s` cannot be private to the whole loop", *name);
        }
        ov_words_add(&hoist->private, *name);
    }
    return true;
}

static bool ends_in_barrier(const OvNode *block)
{
    const OvNode *last = block->count > 0 ? block->children[block->count - 1] : NULL;
    const OvDirective *directive = last && last->construct ? last->construct->directive : NULL;
    for (guint i = 0; i < block->count; i++) {
        const OvNode *child = block->children[i];
        for (guint k = 0; child->kind == OV_NODE_DECLARATIONS && k < child->count; k++) {
            directive = child->children[k]->type->kind > OV_TYPE_ARRAY ? NULL : directive;
        }
    }
    return directive && !ov_directive_clause(directive, "nowait") &&
           (g_str_has_prefix(directive->name, "for") || g_str_equal(directive->name, "single"));
}

/* All threads run the block as before, and wait where the region ended. */
static bool open_block(Hoist *hoist, const OvNode *block)
{
    const OvRequest *request = hoist->request;
    const GPtrArray *constructs = request->loop->function->constructs;
    if (block->kind != OV_NODE_BLOCK || block->construct->next) {
        return ov_refuse(request->refusal, block->span, "the region is not a block in braces");
    }
    for (guint i = 0; i < constructs->len; i++) {
        const OvDirective *inner = ((const OvConstruct *)constructs->pdata[i])->directive;
        if (!ov_span_holds(block->span, inner->span)) {
            continue;
        }
        if (strstr(inner->name, "task") || strstr(inner->name, "cancel") ||
            ov_directive_is(inner, "parallel")) {
            return ov_refuse(request->refusal, inner->span,
                             "`omp %s` would act otherwise in a longer region", inner->name);
        }
        if (!ov_check_directive(request, inner)) {
            return false;
        }
        for (guint k = 0; k < inner->clauses->len; k++) {
            if (!check_clause(hoist, &g_array_index(inner->clauses, OvClause, k))) {
                return false;
            }
        }
    }
    ov_remove_directive(hoist->patch, block->construct->directive);
    if (ends_in_barrier(block)) {
        return true;
    }
    g_autofree char *indent = ov_directive_indent(request->facts->syntax, block);
    ov_patch_insert(hoist->patch, block->span.file, ov_statement_bottom(block),
                    "\n%s#pragma omp barrier", indent);
    return (block->parent->kind == OV_NODE_BLOCK ||
            ov_refuse(
                request->refusal, block->span,
                "the region's end needs a barrier, and the loop has no braces to hold one")) &&
           ov_check_own_lines(request, block, block);
}

static bool share_loop(Hoist *hoist, const OvNode *statement)
{
    const OvRequest *request = hoist->request;
    const OvDirective *directive = statement->construct->directive;
    const OvClause *sharing = ov_directive_clause(directive, "default");
    if (!ov_check_directive(request, directive) ||
        !ov_check_lacks_clauses(request, directive, "copyin", "acts at the start of each region")) {
        return false;
    }
    bool is_block = g_str_equal(directive->name, "parallel");
    if (!is_block && !g_str_has_prefix(directive->name, "parallel for")) {
        return ov_refuse(request->refusal, directive->span,
                         "only `parallel` and `parallel for` can be hoisted, not `%s`",
                         directive->name);
    }
    if (sharing && g_strcmp0(sharing->argument, "shared") != 0) {
        return ov_refuse(request->refusal, sharing->span,
                         "the default clause would have to cover the serial code too");
    }
    g_autoptr(GString) team = g_string_new(NULL);
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        if (!check_clause(hoist, clause)) {
            return false;
        }
        if (is_team_clause(clause)) {
            g_string_append_printf(team, " %s(%s)", clause->name, clause->argument);
        }
        bool goes =
            is_team_clause(clause) || clause == sharing || g_str_equal(clause->name, "shared");
        if (goes && !is_block) {
            ov_clause_remove(hoist->patch, directive, clause);
        }
        if (!goes && is_block && !take_over_private(hoist, statement, clause)) {
            return false;
        }
    }
    if (hoist->team && !g_str_equal(hoist->team, team->str)) {
        return ov_refuse(request->refusal, directive->span, "the regions ask for different teams");
    }
    hoist->team = hoist->team ? hoist->team : g_strdup(team->str);
    if (!is_block) {
        OvSpan word = ov_directive_word(directive, "parallel");
        word.end = ov_directive_word(directive, "for").begin;
        ov_patch_replace(hoist->patch, word, "%s", "");
    } else if (!open_block(hoist, statement)) {
        return false;
    }
    g_ptr_array_add(hoist->patch->claims, (gpointer)statement->construct);
    OV_EACH_NODE (node, statement) {
        if (node != statement && node->construct) {
            g_ptr_array_add(hoist->patch->claims, (gpointer)node->construct);
        }
    }
    return true;
}

static void add_directive(const Hoist *hoist, const OvNode *statement, const char *text)
{
    g_autofree char *indent = ov_directive_indent(hoist->request->facts->syntax, statement);
    ov_patch_insert(hoist->patch, statement->span.file, ov_statement_top(statement),
                    "%s#pragma omp %s\n", indent, text);
}

static bool wrap_in_single(const Hoist *hoist, const OvNode *first, const OvNode *last)
{
    const OvFile *file = first->span.file;
    if (!ov_check_own_lines(hoist->request, first, last) ||
        !ov_check_no_other_pragma(hoist->request, first)) {
        return false;
    }
    add_directive(hoist, first, "single");
    /* A macro may stand for several statements, and then the tree shows each. */
    if (first == last && (first->kind != OV_NODE_DECLARATIONS || first->in_macro ||
                          g_ptr_array_find(hoist->patch->claims, first, NULL))) {
        return true;
    }
    g_autofree char *indent = ov_indent_at(file, first->span.begin);
    g_autofree char *step = ov_indent_step(file, hoist->request->loop->node->span.begin);
    OvSpan lines = {file, ov_statement_top(first), ov_statement_bottom(last)};
    ov_patch_insert(hoist->patch, file, lines.begin, "%s{\n", indent);
    ov_indent_lines(hoist->patch, lines, step);
    ov_patch_insert(hoist->patch, file, lines.end, "\n%s}", indent);
    return true;
}

static bool move_declaration_out(const Hoist *hoist, const OvNode *statement)
{
    const OvNode *loop = hoist->request->loop->node;
    const OvNode *declaration = statement->children[0];
    OvSpan type = {loop->span.file, statement->span.begin, declaration->name_offset};
    if (loop->parent->kind != OV_NODE_BLOCK) {
        return ov_refuse(hoist->request->refusal, loop->span,
                         "there is no room to declare `%s` before the loop",
                         declaration->symbol->name);
    }
    g_autofree char *indent = ov_indent_at(type.file, loop->span.begin);
    g_autofree char *text = ov_span_phrase(type);
    ov_patch_insert(hoist->patch, type.file, ov_statement_top(loop), "%s%s %s;\n", indent, text,
                    declaration->symbol->name);
    ov_patch_replace(hoist->patch, type, "%s", "");
    g_ptr_array_add(hoist->patch->claims, (gpointer)statement);
    return true;
}

static bool is_serial(const Hoist *hoist, guint index)
{
    OvStepKind kind = index < hoist->steps->len ? g_array_index(hoist->steps, OvStep, index).kind
                                                : OV_STEP_REGION;
    return kind == OV_STEP_SINGLE || kind == OV_STEP_SHARED;
}

static bool rewrite_steps(Hoist *hoist)
{
    const OvNode *first = NULL;
    for (guint i = 0; i < hoist->steps->len; i++) {
        const OvStep *step = &g_array_index(hoist->steps, OvStep, i);
        const OvNode *statement = step->statement;
        if (step->needs_barrier && statement->parent->kind != OV_NODE_BLOCK) {
            return ov_refuse(
                hoist->request->refusal, statement->span,
                "the loop's test needs a barrier, and its body has no braces to hold one");
        }
        if (step->needs_barrier) {
            add_directive(hoist, statement, "barrier");
        }
        if ((step->kind == OV_STEP_REGION && !share_loop(hoist, statement)) ||
            (step->kind == OV_STEP_SHARED && !move_declaration_out(hoist, statement))) {
            return false;
        }
        if (!is_serial(hoist, i)) {
            continue;
        }
        ov_claim_loops(hoist->patch, statement);
        first = first ? first : statement;
        if (!is_serial(hoist, i + 1) &&
            !wrap_in_single(hoist, g_steal_pointer(&first), statement)) {
            return false;
        }
    }
    return true;
}

bool ov_hoist_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvNode *loop = request->loop->node;
    g_auto(
        Hoist) hoist = {request, ov_patch_new("hoist@%ld", ov_node_line(loop)), NULL, g_ptr_array_new()};
    if (!check_loop(request) || !(hoist.steps = ov_hoist_plan(request)) ||
        !privatize_head(&hoist)) {
        return false;
    }
    for (guint i = 0; i < hoist.own->len; i++) {
        if (!check_counter(&hoist, hoist.own->pdata[i])) {
            return false;
        }
    }
    for (guint i = 0; i < hoist.steps->len; i++) {
        const OvStep *step = &g_array_index(hoist.steps, OvStep, i);
        bool declares =
            step->kind == OV_STEP_EVERY && step->statement->kind == OV_NODE_DECLARATIONS;
        for (guint k = 0; declares && k < step->statement->count; k++) {
            g_ptr_array_add(hoist.own, step->statement->children[k]->symbol);
        }
    }
    if (!rewrite_steps(&hoist)) {
        return false;
    }
    g_autofree char *names = hoist.private ? g_strjoinv(", ", hoist.private) : NULL;
    g_autofree char *text = names ? g_strdup_printf("parallel%s private(%s)", hoist.team, names)
                                  : g_strconcat("parallel", hoist.team, NULL);
    add_directive(&hoist, loop, text);
    g_ptr_array_add(hoist.patch->claims, (gpointer)loop);
    g_ptr_array_add(patches, g_steal_pointer(&hoist.patch));
    return true;
}
