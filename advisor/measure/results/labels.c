#include "measure/results/labels.h"

#include "measure/results/hints.h"
#include "measure/results/table.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST_SECTION = 16,
    LONGEST_UNIT_TOKENS = 6,
    ABOUT_TIMERS = OV_SAYS_CLOCK | OV_SAYS_TIMING_SECTION,
};

typedef struct {
    guint32 indent, says;
} Section;

typedef struct {
    OvText *text;
    OvVocabulary *vocabulary;
    OvTable *table;
    GHashTable *columns; /* key to index + 1 */
    Section parents[DEEPEST_SECTION];
    guint depth;
    guint32 heading_says; /* of the last line of words alone, until a blank line or an outdent */
    guint32 last_indent;
} Labeller;

static guint32 read_tokens(const Labeller *labeller, const OvToken *tokens, guint count)
{
    return ov_tokens_say(labeller->text, labeller->vocabulary, tokens, count);
}

static bool has_number_or_span(const OvToken *tokens, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (tokens[i].kind > OV_TOKEN_WORD) {
            return true;
        }
    }
    return false;
}

static guint32 line_says(const Labeller *labeller, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(labeller->text, line);
    guint32 says = 0;
    for (guint i = 0, from = 0; i <= line->count; i++) {
        if (i == line->count || tokens[i].kind > OV_TOKEN_WORD) {
            guint32 more = read_tokens(labeller, tokens + from, i - from);
            bool is_counter = i < line->count && (more & OV_SAYS_SETTING); /* "pass 2" */
            says |= more & ~(is_counter ? OV_SAYS_VERDICT : 0);
            from = i + 1;
        }
    }
    return says;
}

static void enter_line(Labeller *labeller, OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(labeller->text, line);
    guint32 indent = tokens->start - line->start;
    line->says = line_says(labeller, line);
    while (labeller->depth > 0 && labeller->parents[labeller->depth - 1].indent >= indent) {
        labeller->depth--;
    }
    if (line->after_blank || indent < labeller->last_indent) {
        labeller->heading_says = 0;
    }
    labeller->last_indent = line->numbers > 0 ? indent : 0;
    line->section_says = labeller->heading_says;
    for (guint i = 0; i < labeller->depth; i++) {
        line->section_says |= labeller->parents[i].says;
    }
    if (!ov_tokens_have_word(tokens, line->count)) {
        return;
    }
    /* "Elapsed time: 0.3" is no heading for what happens to be indented below it. */
    bool is_heading =
        line->numbers == 0 || ov_token_is_one_of(labeller->text, &tokens[line->count - 1], ":");
    if (labeller->depth < DEEPEST_SECTION) {
        labeller->parents[labeller->depth++] = (Section){indent, is_heading ? line->says : 0};
    }
    if (is_heading) {
        /* "Performance test" and "Starting timer" stand above results as well. */
        bool lists_timers = (line->says & OV_SAYS_CLOCK) && !(line->says & OV_SAYS_ANNOUNCEMENT) &&
                            labeller->text->bytes[line->end - 1] != '.';
        labeller->heading_says = line->says & ~(lists_timers ? 0 : ABOUT_TIMERS);
    }
}

/* How many tokens after a number are its unit: "s", "(z/s)", "clock ticks", "OpenMP threads". */
static guint measure_unit(const Labeller *labeller, const OvToken *after, guint left)
{
    const OvText *text = labeller->text;
    guint count = left > 0 && ov_token_is_one_of(text, after, "([") ? 1 : 0;
    if (count == left || after[count].kind != OV_TOKEN_WORD) {
        return 0;
    }
    count++;
    while (
        count + 1 < MIN(left, LONGEST_UNIT_TOKENS) && after[count + 1].kind == OV_TOKEN_WORD &&
        (ov_token_is_one_of(text, &after[count], "/") ||
         (after[count].length == 3 && strncmp(text->bytes + after[count].start, "per", 3) == 0))) {
        count += 2;
    }
    guint32 says = read_tokens(labeller, after, count);
    if (count < left && after[count].kind == OV_TOKEN_WORD && !(says & OV_SAYS_TIME_UNIT) &&
        ((read_tokens(labeller, after, count + 1) & OV_SAYS_TIME_UNIT) ||
         (read_tokens(labeller, after + count, 1) & OV_SAYS_THREADS))) {
        count++;
        says = read_tokens(labeller, after, count);
    }
    /* In "max 9 min 3" and "n 5 s = 2", the word belongs to the next number. */
    bool assigns = count + 1 < left && ov_token_is_one_of(text, &after[count], ":=") &&
                   ov_token_is_number(&after[count + 1]);
    bool is_sure_unit =
        ((says & (OV_SAYS_SECONDS | OV_SAYS_OTHER_TIME_UNIT)) && after->length > 1) ||
        (count > 1 && (says & OV_SAYS_SPEED));
    bool labels_next =
        assigns || (count < left && ov_token_is_number(&after[count]) && !is_sure_unit);
    /* But not in "with 2 threads: 42". */
    bool counts_threads = labels_next && (says & OV_SAYS_THREADS) &&
                          ov_text_counts_workers(text, after[-1].value) &&
                          after[count + assigns].value != after[-1].value;
    if (labels_next && !counts_threads) {
        return 0;
    }
    guint32 unit_words = OV_SAYS_TIME_UNIT | OV_SAYS_SPEED | OV_SAYS_THROUGHPUT | OV_SAYS_THREADS |
                         OV_SAYS_PER_THREAD | OV_SAYS_SIMULATED;
    if (says & unit_words) {
        return count;
    }
    /* "0.3 billion interactions / second" */
    bool ends_in_rate = left <= LONGEST_UNIT_TOKENS && after[left - 1].kind == OV_TOKEN_WORD &&
                        !has_number_or_span(after, left) &&
                        (read_tokens(labeller, after, left) & OV_SAYS_THROUGHPUT);
    return ends_in_rate ? left : 0;
}

static void join_column(Labeller *labeller, OvToken *token, guint key, const OvContext *context)
{
    OvText *text = labeller->text;
    gpointer hashed = GUINT_TO_POINTER((key * 31) + token->hint);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(labeller->columns, hashed));
    if (!known) {
        known = text->columns->len + 1;
        g_array_set_size(text->columns, known);
        g_hash_table_insert(labeller->columns, hashed, GUINT_TO_POINTER(known));
    }
    token->column = known - 1;
    OvColumn *column = ov_token_column(text, token);
    if (token->kind == OV_TOKEN_NOT_FINITE || token->value == 0) {
        return;
    }
    column->jumps |=
        token->kind != OV_TOKEN_INTEGER ||
        (token->value != 1 && token->value != column->last && token->value != column->last + 1);
    if (token->value != column->last) {
        column->changes++;
        column->digits += token->digits + ov_hint_telling_zeros(token);
        column->padded += ov_hint_is_padded(token);
        column->last = token->value;
    }
    column->outlasts_run |= ov_hint_outlasts_run(text, token, context);
    if (token->kind == OV_TOKEN_REAL) {
        float size = (float)log10(fabs(token->value));
        column->largest = column->reals++ == 0 ? size : MAX(column->largest, size);
        column->log_sum += size;
    }
}

/* What a number takes over from the one before it, when `label` lies between them. */
static void inherit(const OvText *text, const OvToken *previous, const OvToken *label,
                    const OvToken *token, OvContext *context)
{
    guint count = token - label;
    bool is_size = count == 1 && label->length == 1 && text->bytes[label->start] == 'x';
    if (is_size || !token->labelled) {
        /* "error at t = 2: 1e-9" is still an error, but "n = 8: 92" is no longer a setting. */
        bool is_answer = count > 0 && ov_token_is_one_of(text, token - 1, ":=>");
        context->label = previous->says & (OV_SAYS_RESIDUAL | (is_answer ? 0 : OV_SAYS_SETTING));
    }
    if (!token->labelled && (count == 0 || ov_token_is_one_of(text, token - 1, ",-/"))) {
        context->label |= previous->says & OV_SAYS_PLACEMENT; /* "cpus 0-3,8" */
    }
    if (!ov_hint_is_timing(previous->hint)) {
        return;
    }
    /* "time: min 0.1 max 0.3" and "0.3 s (12%)" go on with timings; "time 0.5: 7.1" may not. */
    bool goes_on = token->labelled ? (context->label & OV_SAYS_STATISTIC) && label == previous + 1
                                   : count > 0 && ov_token_is_one_of(text, token - 1, "(/-");
    OvHint otherwise = token->labelled ? OV_HINT_NONE : OV_HINT_TIMING_IF_VARIES;
    context->inherited = goes_on ? previous->hint : otherwise;
}

/* "Elapsed time, s: 3" is one label; the comma in "time is up, sum 42" ends one. */
static bool ends_clause(const Labeller *labeller, const OvToken *token, guint left,
                        bool after_number)
{
    return ov_token_is_one_of(labeller->text, token, ",;|") && left > 1 &&
           token[1].kind == OV_TOKEN_WORD &&
           (after_number || (read_tokens(labeller, token + 1, 1) & OV_SAYS_RESULT));
}

/* One column "elapsed" makes no timings of the others; names under a heading "Timer" do. */
static void enter_row(Labeller *labeller, OvLine *row, const OvLine *header)
{
    const OvToken *first = ov_line_tokens(labeller->text, row);
    guint32 first_says = 0;
    if (first->kind == OV_TOKEN_WORD) {
        ov_table_heading(labeller->table, first, &first_says);
    }
    labeller->heading_says &= ~ABOUT_TIMERS;
    row->section_says = ((row->section_says | header->says) & ~ABOUT_TIMERS) | first_says;
}

static void label_line(Labeller *labeller, OvLine *line)
{
    OvText *text = labeller->text;
    const OvLine *header = ov_table_advance(labeller->table, line);
    OvToken *tokens = ov_line_tokens(text, line);
    if (header) {
        enter_row(labeller, line, header);
    }
    const OvToken *previous = NULL;
    guint position = 0;
    for (guint i = 0, from = 0; i < line->count; i++) {
        OvToken *token = &tokens[i];
        guint left = line->count - i - 1;
        if (!ov_token_is_number(token)) {
            if (token->kind == OV_TOKEN_SPAN || ends_clause(labeller, token, left, previous)) {
                from = i + 1;
            }
            continue;
        }
        guint unit_tokens = measure_unit(labeller, token + 1, left);
        OvContext context = {.label = read_tokens(labeller, tokens + from, i - from),
                             .unit = read_tokens(labeller, token + 1, unit_tokens),
                             .is_percent = left > 0 && ov_token_is_one_of(text, token + 1, "%"),
                             .in_table = header != NULL};
        if (context.label & (OV_SAYS_RESULT | OV_SAYS_RESIDUAL)) {
            const OvToken *word = token - 1;
            while (word > tokens + from && word->kind != OV_TOKEN_WORD) {
                word--;
            }
            context.last_word = context.label & read_tokens(labeller, word, 1);
        }
        if ((context.label & OV_SAYS_MEMORY) && left > 0) {
            context.next_word = read_tokens(labeller, token + 1, MIN(left, 2));
        }
        token->labelled = header || ov_tokens_have_word(tokens + from, i - from);
        guint key = (line->shape * 131) + position++;
        if (header) {
            key =
                (header->shape * 137) + ov_table_heading(labeller->table, token, &context.heading);
        } else if (previous) {
            inherit(text, previous, tokens + from, token, &context);
        }
        token->says = context.label | context.unit | context.heading;
        token->hint = ov_hint_choose(text, line, token, &context);
        line->names_thread |= token->hint == OV_HINT_THREAD_ID;
        line->names_work_item |=
            !previous && token->kind == OV_TOKEN_INTEGER && (context.label & OV_SAYS_WORK_ITEM);
        join_column(labeller, token, key, &context);
        for (guint k = 1; k <= unit_tokens; k++) {
            token[k].hint = OV_HINT_UNIT;
        }
        previous = token;
        i += unit_tokens;
        from = i + 1;
    }
}

void ov_labels_apply(OvText *text, OvVocabulary *vocabulary)
{
    g_autoptr(OvTable) table = ov_table_new(text, vocabulary);
    g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
    Labeller labeller = {
        .text = text, .vocabulary = vocabulary, .table = table, .columns = columns};
    for (guint i = 0; i < text->lines->len; i++) {
        enter_line(&labeller, ov_text_line(text, i));
        label_line(&labeller, ov_text_line(text, i));
    }
}
