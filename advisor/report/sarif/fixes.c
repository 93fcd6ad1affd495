/* A unified diff as replacements of text regions. Columns count UTF-16 units. */
#include "report/sarif/parts.h"

#include <stdlib.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

typedef struct {
    long line, column;
} Position;

typedef struct {
    char **row;              /* the next line of the diff */
    long line;               /* the next line of the file */
    long old_left, new_left; /* of the hunk */
} Reader;

static bool in_hunk(const Reader *reader)
{
    return (reader->old_left > 0 || reader->new_left > 0) && *reader->row && **reader->row &&
           strchr(" +-", **reader->row);
}

/* Appends the next row's line, with its end if it has one. An editor hides a byte-order mark. */
static void read_row(Reader *reader, GString *text)
{
    const char *row = *reader->row++;
    bool is_marked = g_str_has_prefix(row + 1, BYTE_ORDER_MARK);
    bool is_unended = *reader->row && **reader->row == '\\';
    g_string_append(text, row + 1 + (is_marked ? strlen(BYTE_ORDER_MARK) : 0));
    g_string_append(text, is_unended ? "" : "\n");
    reader->row += is_unended;
    reader->line += *row != '+';
    reader->old_left -= *row != '+';
    reader->new_left -= *row != '-';
}

static Position after(Position position, const char *text, size_t length)
{
    for (const char *next = text; next < text + length; next = g_utf8_next_char(next)) {
        long units = g_utf8_get_char(next) > 0xffff ? 2 : 1;
        position = *next == '\n' ? (Position){position.line + 1, 1}
                                 : (Position){position.line, position.column + units};
    }
    return position;
}

/* One run of changed rows. It starts at the end of the line `above`, if that is known, because
 * VS Code moves the start of a region past any indentation. */
static json_t *read_replacement(Reader *reader, const GString *above)
{
    size_t kept =
        above->len - g_str_has_suffix(above->str, "\n") - g_str_has_suffix(above->str, "\r\n");
    Position start = after((Position){reader->line - (above->len > 0), 1}, above->str, kept);
    g_autoptr(GString) old = g_string_new(above->str + kept);
    g_autoptr(GString) new = g_string_new(above->str + kept);
    while (in_hunk(reader) && **reader->row != ' ') {
        read_row(reader, **reader->row == '-' ? old : new);
    }
    Position end = after(start, old->str, old->len);
    return json_pack("{s{sIsIsIsI}s{ss}}", "deletedRegion", "startLine", (json_int_t)start.line,
                     "startColumn", (json_int_t)start.column, "endLine", (json_int_t)end.line,
                     "endColumn", (json_int_t)end.column, "insertedContent", "text", new->str);
}

/* A number of the hunk's header; one that is left out is 1. */
static long header_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? strtol(digits, NULL, 10) : 1;
}

static void read_hunk(Reader *reader, const GMatchInfo *header, json_t *replacements)
{
    reader->old_left = header_number(header, 2);
    reader->new_left = header_number(header, 3);
    reader->line = header_number(header, 1) + (reader->old_left == 0);
    g_autoptr(GString) above = g_string_new(NULL);
    while (in_hunk(reader)) {
        if (**reader->row == ' ') {
            read_row(reader, g_string_truncate(above, 0));
        } else {
            json_array_append_new(replacements, read_replacement(reader, above));
        }
    }
}

/* From "b/NAME", which may be in C's quotes. */
static char *name_in(const char *header)
{
    g_autofree char *inside = g_strndup(header + 1, MAX(strlen(header), 2) - 2);
    g_autofree char *whole = *header == '"' ? g_strcompress(inside) : g_strdup(header);
    return g_strdup(whole + MIN(strlen(whole), strlen("b/")));
}

json_t *ov_sarif_changes(const OvStudy *study, const char *diff)
{
    g_autoptr(GRegex) hunk_header =
        g_regex_new("^@@ -(\\d{1,9})(?:,(\\d{1,9}))? \\+\\d+(?:,(\\d{1,9}))? @@", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(diff, -1);
    g_auto(GStrv) rows = g_strsplit(valid, "\n", -1);
    g_autoptr(json_t) changes = json_array();
    json_t *replacements = NULL;
    for (Reader reader = {rows}; *reader.row;) {
        const char *row = *reader.row++;
        g_autoptr(GMatchInfo) header = NULL;
        if (g_str_has_prefix(row, "+++ ")) {
            g_autofree char *name = name_in(row + strlen("+++ "));
            const char *directory = ov_patch_directory(study->program);
            g_autofree char *path = g_build_filename(directory ? directory : ".", name, NULL);
            replacements = json_array();
            json_array_append_new(changes, json_pack("{soso}", "artifactLocation",
                                                     ov_sarif_artifact(study, path), "replacements",
                                                     replacements));
        } else if (replacements && g_regex_match(hunk_header, row, 0, &header)) {
            read_hunk(&reader, header, replacements);
        }
    }
    return json_array_size(changes) > 0 ? g_steal_pointer(&changes) : NULL;
}
