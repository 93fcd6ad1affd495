#include "measure/results/labels.h"

#include "measure/results/table.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST_SECTION = 16,
    LONGEST_UNIT_TOKENS = 6,
    TIMING_WORDS = OV_SAYS_SPEED | OV_SAYS_THROUGHPUT | OV_SAYS_CLOCK | OV_SAYS_TIME,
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
    guint32 heading_says; /* of the last line of words alone, until a blank line */
} Labeller;

/* What stands around one number. */
typedef struct {
    guint32 label, unit, heading;
    OvHint inherited; /* from the number before it, if it has no label of its own */
    guint unit_tokens;
} Context;

static guint32 read_tokens(const Labeller *labeller, const OvToken *tokens, guint count)
{
    return ov_tokens_say(labeller->text, labeller->vocabulary, tokens, count);
}

static bool has_word(const OvToken *tokens, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (tokens[i].kind == OV_TOKEN_WORD) {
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
            says |= read_tokens(labeller, tokens + from, i - from);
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
    if (line->after_blank) {
        labeller->heading_says = 0;
    }
    line->section_says = labeller->heading_says;
    for (guint i = 0; i < labeller->depth; i++) {
        line->section_says |= labeller->parents[i].says;
    }
    if (!has_word(tokens, line->count)) {
        return;
    }
    /* "Elapsed time: 0.3" is no heading for what happens to be indented below it. */
    bool is_heading =
        line->numbers == 0 || ov_token_is_one_of(labeller->text, &tokens[line->count - 1], ":");
    if (labeller->depth < DEEPEST_SECTION) {
        labeller->parents[labeller->depth++] = (Section){indent, is_heading ? line->says : 0};
    }
    if (is_heading) {
        labeller->heading_says = line->says;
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
        (read_tokens(labeller, after, count + 1) & ~says & (OV_SAYS_TIME_UNIT | OV_SAYS_THREADS))) {
        count++;
        says = read_tokens(labeller, after, count);
    }
    /* In "sum 42 time 0.3" and "n 5 s = 2", the word belongs to the next number. */
    bool assigns = count + 1 < left && ov_token_is_one_of(text, &after[count], ":=") &&
                   ov_token_is_number(&after[count + 1]);
    bool is_sure_unit = (says & OV_SAYS_TIME_UNIT) && text->bytes[after->start] != 'm';
    is_sure_unit |= (says & OV_SAYS_MILLISECONDS) || (count > 1 && (says & OV_SAYS_SPEED));
    if (assigns || (count < left && ov_token_is_number(&after[count]) && !is_sure_unit)) {
        return 0;
    }
    guint32 unit_words = OV_SAYS_TIME_UNIT | OV_SAYS_SPEED | OV_SAYS_THROUGHPUT | OV_SAYS_THREADS |
                         OV_SAYS_PER_THREAD | OV_SAYS_SIMULATED;
    return says & unit_words ? count : 0;
}

static OvHint timing_hint(const OvLine *line, const OvToken *token, const Context *context)
{
    guint32 words = context->label | context->heading;
    guint32 all = words | context->unit;
    bool has_unit = context->unit & OV_SAYS_TIME_UNIT;
    bool is_result = (words & (OV_SAYS_RESULT | OV_SAYS_RESIDUAL)) != 0;
    if ((context->unit | context->heading) & OV_SAYS_SPEED) {
        return OV_HINT_SPEED;
    }
    if ((all & TIMING_WORDS) || has_unit) {
        bool is_timed = has_unit && (words & TIMING_WORDS);
        if ((is_result && !is_timed) || ((all & OV_SAYS_SIMULATED) && !(all & OV_SAYS_CLOCK))) {
            return OV_HINT_TIMING_IF_VARIES;
        }
        if (all & (OV_SAYS_SPEED | OV_SAYS_THROUGHPUT)) {
            return all & OV_SAYS_SPEED ? OV_HINT_SPEED : OV_HINT_THROUGHPUT;
        }
        if (all & OV_SAYS_CLOCK) {
            return OV_HINT_CLOCK;
        }
        if (!has_unit && (line->says & OV_SAYS_SIMULATED) && context->heading == 0) {
            return OV_HINT_TIMING_IF_VARIES;
        }
        bool in_steps = (line->says | line->section_says) & OV_SAYS_STEP;
        bool is_timer = line->section_says & OV_SAYS_CLOCK;
        return in_steps && !has_unit && !is_timer ? OV_HINT_STEP_TIME : OV_HINT_TIME;
    }
    if (is_result) {
        return OV_HINT_NONE;
    }
    bool is_count = token->kind == OV_TOKEN_INTEGER;
    if (context->inherited != OV_HINT_NONE) {
        return is_count ? OV_HINT_TIMING_IF_VARIES : context->inherited;
    }
    if ((line->section_says & OV_SAYS_TIMING_SECTION) &&
        (context->heading == 0 || (line->section_says & OV_SAYS_CLOCK))) {
        return is_count ? OV_HINT_TIMING_IF_VARIES : OV_HINT_CLOCK;
    }
    return all & OV_SAYS_RATE ? OV_HINT_TIMING_IF_VARIES : OV_HINT_NONE;
}

static OvHint choose_hint(const OvText *text, OvLine *line, const OvToken *token,
                          const Context *context)
{
    guint32 all = context->label | context->unit | context->heading;
    if (token->kind == OV_TOKEN_INTEGER && !(context->unit & OV_SAYS_TIME_UNIT)) {
        bool is_thread = token->value >= 0 && token->value <= (double)text->threads;
        if (is_thread && ((context->label | context->heading) & OV_SAYS_THREAD_ID) &&
            !(all & OV_SAYS_PER_THREAD)) {
            line->names_thread = true;
            return OV_HINT_THREAD_DETAIL;
        }
        if (token->value == (double)text->threads &&
            ((all & OV_SAYS_THREADS) || line->names_thread)) {
            return OV_HINT_THREADS;
        }
    }
    OvHint timing = timing_hint(line, token, context);
    if (timing != OV_HINT_NONE || (all & OV_SAYS_RESULT)) {
        return timing;
    }
    if (all & OV_SAYS_PER_THREAD) {
        return OV_HINT_THREAD_DETAIL;
    }
    if (all & OV_SAYS_MEMORY) {
        return OV_HINT_MEMORY;
    }
    return all & OV_SAYS_PROCESS ? OV_HINT_PROCESS_IF_VARIES : OV_HINT_NONE;
}

/* Generous: CPU time adds up over threads, and coarse timers round up. */
static bool outlasts_run(const OvText *text, const OvToken *token, const Context *context)
{
    double longest_s = (text->wall_s * (double)MAX(text->threads, 1) * 1.5) + 0.02;
    double value = token->value - (token->kind == OV_TOKEN_INTEGER ? 1 : 0);
    if (context->unit & OV_SAYS_SECONDS) {
        return value > longest_s;
    }
    bool is_bare = !(context->unit & OV_SAYS_TIME_UNIT) && token->hint == OV_HINT_STEP_TIME;
    return is_bare && token->kind == OV_TOKEN_REAL && value > longest_s;
}

static void join_column(Labeller *labeller, OvToken *token, guint key, const Context *context)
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
    if (token->value != column->last) {
        column->changes++;
        column->digits += token->digits;
        column->last = token->value;
    }
    column->outlasts_run |= outlasts_run(text, token, context);
    if (token->kind == OV_TOKEN_REAL) {
        float size = (float)log10(fabs(token->value));
        column->largest = column->reals++ == 0 ? size : MAX(column->largest, size);
        column->log_sum += size;
    }
}

/* "time: min 0.1 max 0.3" and "0.3 s (12.5%)" go on with what they began; "time 0.5: 7.1" not. */
static bool continues(const Labeller *labeller, const OvToken *label, guint count, guint32 says)
{
    if (has_word(label, count)) {
        return says & OV_SAYS_STATISTIC;
    }
    return count > 0 && ov_token_is_one_of(labeller->text, &label[count - 1], "(/-");
}

static void label_line(Labeller *labeller, OvLine *line)
{
    const OvLine *header = ov_table_advance(labeller->table, line);
    OvToken *tokens = ov_line_tokens(labeller->text, line);
    const OvToken *previous = NULL;
    guint position = 0;
    for (guint i = 0, from = 0; i < line->count; i++) {
        OvToken *token = &tokens[i];
        if (!ov_token_is_number(token)) {
            bool ends_clause =
                ov_token_is_one_of(labeller->text, token, ",;|") && i > from &&
                i + 2 < line->count && tokens[i + 1].kind == OV_TOKEN_WORD &&
                (previous || !(read_tokens(labeller, token + 1, 1) & OV_SAYS_TIME_UNIT)) &&
                (previous || (read_tokens(labeller, token + 1, 1) & OV_SAYS_RESULT));
            from = token->kind == OV_TOKEN_SPAN || ends_clause ? i + 1 : from;
            continue;
        }
        Context context = {.label = read_tokens(labeller, tokens + from, i - from)};
        token->labelled = has_word(tokens + from, i - from);
        context.unit_tokens = measure_unit(labeller, token + 1, line->count - i - 1);
        context.unit = read_tokens(labeller, token + 1, context.unit_tokens);
        guint key = (line->shape * 131) + position++;
        if (header) {
            key =
                (header->shape * 137) + ov_table_heading(labeller->table, token, &context.heading);
            line->section_says |= header->says;
            token->labelled = true;
        }
        if (previous && !token->labelled) {
            context.label = previous->says & (OV_SAYS_RESIDUAL | OV_SAYS_SETTING);
        }
        if (previous && previous->hint >= OV_HINT_TIMING_IF_VARIES &&
            previous->hint <= OV_HINT_SPEED && !header) {
            bool goes_on = continues(labeller, tokens + from, i - from, context.label);
            OvHint otherwise = token->labelled ? OV_HINT_NONE : OV_HINT_TIMING_IF_VARIES;
            context.inherited = goes_on ? previous->hint : otherwise;
        }
        line->names_work_item |=
            !previous && token->kind == OV_TOKEN_INTEGER && (context.label & OV_SAYS_WORK_ITEM);
        token->hint = choose_hint(labeller->text, line, token, &context);
        token->says = context.label | context.unit | context.heading;
        join_column(labeller, token, key, &context);
        for (guint k = 1; k <= context.unit_tokens; k++) {
            token[k].hint = OV_HINT_UNIT;
        }
        previous = token;
        i += context.unit_tokens;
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
