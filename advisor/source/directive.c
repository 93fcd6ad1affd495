#include "source/directive.h"

#include "base/words.h"
#include "source/tokens.h"

#include <string.h>

static const char COMBINING_WORDS[] =
    "parallel for simd loop sections master masked taskloop teams distribute data enter exit";
static const char WORDS_BEFORE_ANY_NAME[] = "declare begin end";
static const char WORDS_BEFORE_CLAUSES[] = "ordered cancel cancellation";
static const char LONE_WORDS[] = "barrier flush taskwait taskyield cancel cancellation scan depobj "
                                 "threadprivate declare begin end requires update enter exit "
                                 "allocate nothing error interop";

/* The next token of a preprocessor line; empty at the line's end. */
static OvSpan token_after(const OvFile *file, guint offset)
{
    for (guint next = offset;; offset = next) {
        char byte = file->text[offset];
        if (offset >= file->length || byte == '\n' || byte == '\r') {
            return (OvSpan){file, offset, offset};
        }
        next = g_ascii_isspace(byte) ? offset + 1 : ov_file_skip_filler(file, offset);
        if (next == offset) {
            return (OvSpan){file, offset, ov_file_skip_token(file, offset)};
        }
    }
}

/* A word, with what stands in parentheses after it. */
static OvClause read_clause(OvSpan word)
{
    OvClause clause = {ov_span_phrase(word), NULL, word};
    OvSpan open = token_after(word.file, word.end);
    int depth = 0;
    for (OvSpan token = open; ov_token_is(open, "(") && token.end > token.begin && !clause.argument;
         token = token_after(word.file, token.end)) {
        depth += ov_token_is(token, "(") - ov_token_is(token, ")");
        clause.span.end = token.end;
        clause.argument =
            depth == 0 ? ov_span_phrase((OvSpan){word.file, open.end, token.begin}) : NULL;
    }
    return clause;
}

static void clear_clause(void *clause)
{
    g_free(((OvClause *)clause)->name);
    g_free(((OvClause *)clause)->argument);
}

static bool continues_name(const OvDirective *directive, const OvClause *word)
{
    if (directive->clauses->len > 0 || directive->argument ||
        ov_word_among(directive->name, WORDS_BEFORE_CLAUSES)) {
        return false;
    }
    return ov_word_among(directive->name, WORDS_BEFORE_ANY_NAME) ||
           (!word->argument && ov_word_among(word->name, COMBINING_WORDS)) ||
           (g_str_equal(directive->name, "target") && g_str_equal(word->name, "update"));
}

static OvDirective *read_directive(guint hash, OvSpan omp)
{
    OvDirective *directive = g_new0(OvDirective, 1);
    directive->span = (OvSpan){omp.file, hash, omp.end};
    directive->name = g_strdup("");
    directive->clauses = g_array_new(FALSE, FALSE, sizeof(OvClause));
    g_array_set_clear_func(directive->clauses, clear_clause);
    for (OvSpan token;
         token = token_after(omp.file, directive->span.end), token.end > token.begin;) {
        OvClause word = read_clause(token);
        directive->span.end = word.span.end;
        if (!*directive->name || continues_name(directive, &word)) {
            g_autofree char *before = directive->name;
            directive->name = g_strconcat(before, *before ? " " : "", word.name, NULL);
            directive->argument = g_steal_pointer(&word.argument);
        } else if (!ov_token_is(token, ",")) {
            g_array_append_val(directive->clauses, word);
            continue;
        }
        clear_clause(&word);
    }
    return directive;
}

GPtrArray *ov_directives_of(const OvFile *file)
{
    GPtrArray *directives = g_ptr_array_new_with_free_func((GDestroyNotify)ov_directive_free);
    bool starts_line = true;
    guint offset = memmem(file->text, file->length, "pragma", strlen("pragma"))
                       ? ov_file_line_start(file, 0)
                       : file->length;
    while (offset < file->length) {
        OvSpan token = token_after(file, offset);
        offset = MAX(token.end, token.begin + 1);
        if (starts_line && ov_token_is(token, "#")) {
            OvSpan pragma = token_after(file, token.end);
            OvSpan omp = token_after(file, pragma.end);
            if (ov_token_is(pragma, "pragma") && ov_token_is(omp, "omp")) {
                g_ptr_array_add(directives, read_directive(token.begin, omp));
            }
        }
        starts_line = token.end == token.begin;
    }
    return directives;
}

void ov_directive_free(OvDirective *directive)
{
    if (directive) {
        g_free(directive->name);
        g_free(directive->argument);
        g_array_unref(directive->clauses);
        g_free(directive);
    }
}

bool ov_directive_is(const OvDirective *directive, const char *word)
{
    return ov_word_among(word, directive->name);
}

bool ov_directive_stands_alone(const OvDirective *directive)
{
    g_auto(GStrv) words = g_strsplit(directive->name, " ", -1);
    for (char **word = words; *word; word++) {
        if (ov_word_among(*word, LONE_WORDS)) {
            return true;
        }
    }
    return ov_directive_is(directive, "ordered") &&
           (ov_directive_clause(directive, "depend") || ov_directive_clause(directive, "doacross"));
}

const OvClause *ov_directive_clause(const OvDirective *directive, const char *name)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        if (g_str_equal(clause->name, name)) {
            return clause;
        }
    }
    return NULL;
}

/* Names in brackets are bounds, and one before a colon is a modifier, as in reduction(max: m). In
 * linear and aligned it is the other way round. */
static bool lists(const OvClause *clause, const char *variable)
{
    bool modifier_last = ov_word_among(clause->name, "linear aligned");
    bool found = false;
    int depth = 0;
    for (const char *at = clause->argument; *at;) {
        size_t length = strcspn(at, " ,:()[]");
        found |= depth == 0 && length == strlen(variable) && strncmp(at, variable, length) == 0;
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (depth == 0 && at[0] == ':' && at[1] != ':') {
            if (modifier_last) {
                break;
            }
            found = false;
        }
        at += g_str_has_prefix(at, "::") ? 2 : MAX(length, 1);
    }
    return found;
}

const OvClause *ov_directive_listing(const OvDirective *directive, const char *clause_names,
                                     const char *variable)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        if (clause->argument && ov_word_among(clause->name, clause_names) &&
            lists(clause, variable)) {
            return clause;
        }
    }
    return NULL;
}
