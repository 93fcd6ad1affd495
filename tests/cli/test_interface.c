/* The names that scripts rely on, against the list of those that were promised. report.schema ties
 * the JSON Schema to the binary, and db.schema keeps the views. */
#include "cli/commands.h"
#include "cli/output.h"
#include "rules/rule.h"
#include "support/cli.h"
#include "support/schema.h"

#define PROMISES "tests/cli/interface.txt"

static void add_options(GStrv *names)
{
    for (size_t i = 0; ov_option_at(i); i++) {
        const OvOption *option = ov_option_at(i);
        char letter[] = {' ', '-', option->letter, '\0'};
        for (const OvSubcommand *const *command = ov_commands; *command; command++) {
            if (ov_command_takes(*command, option)) {
                ov_words_addf(names, "--%s%s%s: %s", option->name, option->value ? "=" : "",
                              option->letter ? letter : "", (*command)->name);
            }
        }
    }
}

static void add_choices(GStrv *names, const char *group, json_t *definition)
{
    json_t *choices = json_object_get(definition, "enum");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        ov_words_addf(names, "%s: %s", group, json_string_value(json_array_get(choices, i)));
    }
}

static void add_fields(GStrv *names)
{
    g_autoptr(json_t) schema = json_load_file(SCHEMA_PATH, 0, NULL);
    const char *record = NULL;
    json_t *definition = NULL;
    json_object_foreach(at(schema, "$defs"), record, definition)
    {
        add_choices(names, record, definition);
        const char *field = NULL;
        json_t *property = NULL;
        json_object_foreach(json_object_get(definition, "properties"), field, property)
        {
            g_autofree char *path = g_strjoin(".", record, field, NULL);
            ov_words_addf(names, "%s: %s", record, field);
            add_choices(names, path, property);
        }
    }
}

/* Each as "GROUP: NAME". */
static GStrv present_names(void)
{
    GStrv names = NULL;
    add_options(&names);
    add_fields(&names);
    g_auto(GStrv) formats = ov_format_names();
    for (char **format = formats; *format; format++) {
        ov_words_addf(&names, "formats: %s", *format);
    }
    for (const OvRule *const *rule = ov_rules; *rule; rule++) {
        ov_words_addf(&names, "rules: %s", (*rule)->id);
    }
    return names;
}

static GStrv promised_names(void)
{
    g_autofree char *text = read_file(OV_SOURCE_DIR "/" PROMISES);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GStrv names = NULL;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) halves = g_strsplit(*line, ": ", 2);
        g_auto(GStrv) words = **line && **line != '#' ? g_strsplit(halves[1], " ", -1) : NULL;
        for (char **word = words; word && *word; word++) {
            ov_words_addf(&names, "%s: %s", halves[0], *word);
        }
    }
    return names;
}

static int count_missing(char *const *names, char *const *others, const char *complaint)
{
    int count = 0;
    for (; *names; names++) {
        if (!ov_words_contain(others, *names)) {
            print_error("%s %s\n", complaint, *names);
            count++;
        }
    }
    return count;
}

static void no_name_is_lost_and_each_new_one_is_listed(void **state G_GNUC_UNUSED)
{
    g_auto(GStrv) present = present_names();
    g_auto(GStrv) promised = promised_names();
    assert_int_equal(count_missing(promised, present, "Scripts rely on this, so bring it back:"),
                     0);
    assert_int_equal(count_missing(present, promised, "Add to " PROMISES ":"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_name_is_lost_and_each_new_one_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
