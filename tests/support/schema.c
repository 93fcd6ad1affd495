#include "support/schema.h"

#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A line for each document, by the document's text. */
static GHashTable *waiting;
static pid_t owner;

static void check_all(void)
{
    if (getpid() != owner) {
        return;
    }
    g_autofree char *command = ov_words_quote(OV_WORDS(SCHEMA_CHECKER, SCHEMA_PATH));
    fflush(NULL);
    FILE *checker = popen(command, "w");
    g_autoptr(GList) lines = g_hash_table_get_values(waiting);
    for (const GList *line = lines; checker && line; line = line->next) {
        fputs(line->data, checker);
    }
    if (!checker || pclose(checker) != 0) {
        _exit(EXIT_FAILURE);
    }
}

void check_json_at_exit(char *const *arguments, json_t *document)
{
    if (!json_object_get(document, "schema")) {
        return;
    }
    if (!waiting) {
        waiting = g_hash_table_new_full(g_str_hash, g_str_equal, free, g_free);
        owner = getpid();
        atexit(check_all);
    }
    g_autofree char *command = ov_words_quote(arguments);
    g_autofree char *label = g_strescape(command, NULL);
    g_autoptr(json_t) quoted = json_sprintf("ovadvise %s", label);
    g_autofree char *first = json_dumps(quoted, JSON_ENCODE_ANY);
    char *text = json_dumps(document, JSON_COMPACT);
    g_hash_table_replace(waiting, text, g_strdup_printf("[%s,%s]\n", first, text));
}
