#include "source/patch/layout/includes.h"

#include "base/words.h"
#include "source/patch/layout/soa.h"
#include "source/patch/layout/templates.h"
#include "source/tokens.h"

#include <string.h>

typedef struct {
    OvSoa *soa;
    GString *text;
    GHashTable *words; /* what each $WORD and ?WORD stands for; a false one is absent */
    const char *indent, *step;
    bool braces_alone; /* a function's opening brace has a line to itself */
} Writer;

static void define(Writer *writer, const char *word, const char *meaning)
{
    g_hash_table_insert(writer->words, (gpointer)word, (gpointer)meaning);
}

static void define_if(Writer *writer, const char *word, bool holds)
{
    define(writer, word, holds ? word : NULL);
}

/* `path` is from `whole`, the part that is being copied. */
static void define_leaf(Writer *writer, const OvPart *whole, const OvPart *leaf)
{
    OvSoa *soa = writer->soa;
    const char *type =
        ov_soa_format(soa, "%s%s", leaf->type, g_str_has_suffix(leaf->type, "*") ? "" : " ");
    const char *dimensions = leaf->dimensions;
    bool is_nested = leaf->field->type->kind == OV_TYPE_ARRAY;
    long size = leaf->field->type->size;
    define(writer, "name", leaf->name);
    define(writer, "path", leaf->path + (whole->field ? strlen(whole->path) + 1 : 0));
    define(writer, "pointer",
           *dimensions ? ov_soa_format(soa, "%s(*%s)%s", type, leaf->name, dimensions)
                       : ov_soa_format(soa, "%s*%s", type, leaf->name));
    define(writer, "cast",
           ov_soa_format(soa, "%s%s%s", type, *dimensions ? "(*)" : "*", dimensions));
    define(writer, "fixed",
           ov_soa_format(soa, "%s%s[%s%s%s + %ld]%s", type, leaf->name, soa->is_cxx ? "" : "(",
                         (char *)g_hash_table_lookup(writer->words, "count"),
                         soa->is_cxx ? "" : ")", (64 + size - 1) / size, dimensions));
    define(writer, "void",
           soa->is_cxx && ov_type_innermost(leaf->field->type)->record ? "(void *)" : "");
    define_if(writer, "nested", is_nested);
}

static const char *take_word(const Writer *writer, const char **at)
{
    size_t length = 0;
    while (g_ascii_isalpha((*at)[length])) {
        length++;
    }
    g_autofree char *word = g_strndup(*at, length);
    *at += length;
    return g_hash_table_lookup(writer->words, word);
}

static void write_line(Writer *writer, const char *line)
{
    if (*line == '?') {
        bool is_negated = *++line == '!';
        line += is_negated;
        if ((take_word(writer, &line) == NULL) != is_negated) {
            return;
        }
        line++;
    }
    g_autoptr(GString) indent = g_string_new(*line && *line != '#' ? writer->indent : "");
    for (; *line == '\t'; line++) {
        g_string_append(indent, writer->step);
    }
    g_string_append(writer->text, indent->str);
    while (*line) {
        if (*line == '$') {
            line++;
            g_string_append(writer->text, take_word(writer, &line));
        } else if (g_str_has_prefix(line, " @")) {
            line += 2;
            g_string_append_printf(writer->text, "%s%s", writer->braces_alone ? "\n" : " ",
                                   writer->braces_alone ? indent->str : "");
        } else {
            g_string_append_c(writer->text, *line++);
        }
    }
    g_string_append_c(writer->text, '\n');
}

static void write_template(Writer *writer, OvTemplate name, const OvPart *part)
{
    g_auto(GStrv) lines = g_strsplit(ov_template_text(name), "\n", 0);
    g_autoptr(GPtrArray) leaves = ov_part_leaves(part);
    define(writer, "Part", part->type);
    define(writer, "suffix", part->field ? ov_soa_format(writer->soa, "_%s", part->name) : "");
    g_string_append_c(writer->text, '\n');
    for (char **line = lines; line[1]; line++) {
        for (guint i = 0; **line == '*' && i < leaves->len; i++) {
            define_leaf(writer, part, leaves->pdata[i]);
            write_line(writer, *line + 1);
        }
        if (**line != '*') {
            write_line(writer, *line);
        }
    }
}

static void write_copies(Writer *writer, const OvPart *part)
{
    if (part->is_read && part->children->len > 0) {
        write_template(writer, OV_TEMPLATE_GET, part);
    }
    if (part->is_written && part->children->len > 0) {
        write_template(writer, OV_TEMPLATE_SET, part);
    }
    for (guint i = 0; i < part->children->len; i++) {
        write_copies(writer, part->children->pdata[i]);
    }
}

/* A name of ours must not be a macro, nor hide a type or a constant that a field needs. */
static void define_variables(Writer *writer, const GPtrArray *leaves)
{
    static const char *const names[] = {"arrays", "other", "value", "count", "room",
                                        "start",  "i",     "j",     "used",  "capacity"};
    OvSoa *soa = writer->soa;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *name = names[i];
        for (bool clashes = true; clashes;) {
            clashes = ov_is_macro(soa->facts->syntax, name) || g_str_equal(name, soa->parts->type);
            for (guint j = 0; j < leaves->len; j++) {
                const OvPart *leaf = leaves->pdata[j];
                clashes |= g_str_equal(name, leaf->name) || ov_word_among(name, leaf->type) ||
                           (name[1] && strstr(leaf->dimensions, name));
            }
            name = clashes ? ov_soa_format(soa, "%s_", name) : name;
        }
        define(writer, names[i], name);
    }
}

static void define_words(Writer *writer, bool has_defaults)
{
    static const struct {
        const char *word;
        OvNeeds need;
    } needs[] = {
        {"zeros", OV_NEEDS_ZEROS},   {"view", OV_NEEDS_VIEW},   {"resize", OV_NEEDS_RESIZE},
        {"assign", OV_NEEDS_ASSIGN}, {"push", OV_NEEDS_PUSH},   {"emplace", OV_NEEDS_EMPLACE},
        {"pop", OV_NEEDS_POP},       {"clear", OV_NEEDS_CLEAR}, {"empty", OV_NEEDS_EMPTY},
        {"data", OV_NEEDS_DATA},     {"free", OV_NEEDS_FREE}};
    const OvSoa *soa = writer->soa;
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        define_if(writer, needs[i].word, soa->needs & needs[i].need);
    }
    define_if(writer, "cxx", soa->is_cxx);
    define_if(writer, "defaults", has_defaults);
    define(writer, "Struct", soa->parts->type);
    define(writer, "Arrays", soa->arrays_type);
    define(writer, "Vector", soa->vector_type);
    define(writer, "Fixed", soa->fixed_type);
    define(writer, "prefix", soa->prefix);
    define(writer, "PREFIX", soa->macro_prefix);
    define(writer, "block", soa->block);
}

static bool check_names(OvSoa *soa, const GPtrArray *leaves)
{
    const char *methods = soa->needs & OV_NEEDS_VECTOR
                              ? "size data swap reserve resize assign clear empty free"
                          : soa->is_cxx && (soa->needs & OV_NEEDS_FIXED) ? "size data"
                                                                         : "";
    for (guint i = 0; i < leaves->len; i++) {
        const OvPart *leaf = leaves->pdata[i];
        bool clashes =
            ov_word_among(leaf->name, methods) || ov_is_macro(soa->facts->syntax, leaf->name);
        for (guint j = 0; j < i; j++) {
            clashes |= g_str_equal(leaf->name, ((OvPart *)leaves->pdata[j])->name);
        }
        if (clashes) {
            return ov_refuse(soa->refusal, leaf->field->definition->span,
                             "the array for `%s` cannot be named `%s`, which is taken", leaf->path,
                             leaf->name);
        }
    }
    return true;
}

static bool has_braces_alone(const OvSyntax *syntax)
{
    int votes = 0;
    for (guint i = 0; i < syntax->functions->len; i++) {
        const OvNode *function = ((OvSourceFunction *)syntax->functions->pdata[i])->node;
        OvSpan body = function->children[function->count - 1]->span;
        g_autofree char *indent = ov_indent_at(body.file, body.begin);
        if (ov_file_line(body.file, body.begin) != ov_file_line(body.file, body.end)) {
            votes +=
                ov_file_line_start(body.file, body.begin) + strlen(indent) == body.begin ? 1 : -1;
        }
    }
    return votes > 0;
}

static void write_helpers(Writer *writer)
{
    static const struct {
        OvNeeds need;
        OvTemplate name;
    } functions[] = {{OV_NEEDS_SWAP, OV_TEMPLATE_SWAP}, {OV_NEEDS_FILL, OV_TEMPLATE_FILL},
                     {OV_NEEDS_COPY, OV_TEMPLATE_COPY}, {OV_NEEDS_ALLOC, OV_TEMPLATE_ALLOC},
                     {OV_NEEDS_NEW, OV_TEMPLATE_NEW},   {OV_NEEDS_VECTOR, OV_TEMPLATE_VECTOR}};
    const OvSoa *soa = writer->soa;
    write_template(writer, OV_TEMPLATE_ARRAYS, soa->parts);
    write_copies(writer, soa->parts);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (soa->needs & functions[i].need) {
            write_template(writer, functions[i].name, soa->parts);
        }
    }
    if (soa->needs & OV_NEEDS_FIXED) {
        write_template(writer, soa->is_cxx ? OV_TEMPLATE_FIXED_CXX : OV_TEMPLATE_FIXED_C,
                       soa->parts);
    }
}

static void add_includes(OvSoa *soa, const char *text)
{
    static const struct {
        const char *sign, *header;
    } headers[] = {{"offsetof(", "stddef.h"}, {"free(", "stdlib.h"},    {"alloc(", "stdlib.h"},
                   {"memcpy(", "string.h"},   {"memmove(", "string.h"}, {"memset(", "string.h"},
                   {"bad_alloc", "new"},      {"std::swap", "utility"}};
    OvSpan place = soa->record->definition->span;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        if (strstr(text, headers[i].sign)) {
            ov_patch_include(soa->patch, place, headers[i].header);
        }
    }
    if (!strstr(text, "alloc(") &&
        (soa->is_cxx || soa->aliases->len > 0 || strstr(text, "size_t"))) {
        ov_patch_include(soa->patch, place, "stddef.h");
    }
}

/* The end of the line with the semicolon that ends the struct's declaration. */
static bool find_place(OvSoa *soa, guint *place)
{
    OvSpan definition = soa->record->definition->span;
    const OvFile *file = definition.file;
    OvSpan end = definition;
    ov_span_find((OvSpan){file, definition.end, file->length}, ";", &end);
    for (*place = end.end; *place < file->length && file->text[*place] != '\n';) {
        guint next = ov_file_skip_filler(file, *place);
        if (next == *place && !g_ascii_isspace(file->text[next])) {
            *place = end.end; /* more code follows on the line */
            break;
        }
        *place = MAX(next, *place + 1);
    }
    *place -= file->text[*place - 1] == '\r';
    return !ov_span_find((OvSpan){file, definition.end, end.begin}, "aligned", NULL) ||
           ov_refuse(soa->refusal, definition, "%s has an alignment of its own", soa->record->name);
}

bool ov_soa_add_helpers(OvSoa *soa)
{
    OvSpan definition = soa->record->definition->span;
    g_autoptr(GPtrArray) leaves = ov_part_leaves(soa->parts);
    guint place = 0;
    if (!check_names(soa, leaves) || !find_place(soa, &place)) {
        return false;
    }
    bool has_defaults = ov_struct_has_defaults(soa->record);
    bool sets_defaults = has_defaults && (soa->needs & (OV_NEEDS_NEW | OV_NEEDS_FIXED));
    soa->parts->is_written |= sets_defaults || (soa->needs & (OV_NEEDS_RESIZE | OV_NEEDS_PUSH));
    soa->needs |=
        (sets_defaults ? OV_NEEDS_VIEW : 0) | (soa->needs & OV_NEEDS_VECTOR ? OV_NEEDS_COPY : 0);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *indent = ov_indent_at(definition.file, definition.begin);
    g_autofree char *step = ov_indent_step(definition.file, definition.begin);
    Writer writer = {soa, text, words, indent, step, has_braces_alone(soa->facts->syntax)};
    define_variables(&writer, leaves);
    define_words(&writer, has_defaults);
    write_helpers(&writer);
    add_includes(soa, text->str);
    ov_patch_insert(soa->patch, definition.file, place, "\n%.*s", (int)text->len - 1, text->str);
    return true;
}
