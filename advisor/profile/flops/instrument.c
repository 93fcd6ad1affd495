/* Adds a call of ov_flops_count to each basic block that computes, and writes the listing that
 * probe/flop_runtime.h describes. */
#include "profile/flops/flops.h"

#include "base/words.h"
#include "binary/instruction.h"

#include <elf.h>
#include <string.h>

#define SYMBOL_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.$"

typedef struct {
    int machine;
    GHashTable *jump_targets; /* local labels that anything but debug data refers to */
    GString *code, *listing;
    char *declared_function; /* by the last .type */
    bool in_function;
    int blocks;
    bool block_is_counted;
    bool owes_return_label; /* aarch64: a prefix has moved out of line with the next instruction */
} Rewriter;

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool switches_section(const char *statement)
{
    return *statement == '.' && ov_word_among(ov_instruction_split(statement).mnemonic,
                                              ".section .text .data .bss .pushsection");
}

/* With -g most labels only mark variables' lifetimes. A counter at each would cost much time. */
static GHashTable *find_jump_targets(char *const *lines)
{
    GHashTable *targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool in_debug_data = false;
    for (; *lines; lines++) {
        const char *statement = skip_blanks(*lines);
        if (switches_section(statement)) {
            in_debug_data = g_str_has_prefix(ov_instruction_split(statement).operands, ".debug_");
        }
        if (in_debug_data || !*statement || g_str_has_prefix(statement, ".loc")) {
            continue;
        }
        for (const char *use = statement + 1; (use = strstr(use, ".L")); use++) {
            g_hash_table_add(targets, g_strndup(use, strspn(use, SYMBOL_CHARACTERS)));
        }
    }
    return targets;
}

static void end_block(Rewriter *rewriter)
{
    if (rewriter->block_is_counted) {
        g_string_append(rewriter->listing, "\t.byte 10\n");
    }
    rewriter->block_is_counted = false;
}

static void read_label(Rewriter *rewriter, const char *label)
{
    if (!g_str_has_prefix(label, ".L") || g_hash_table_contains(rewriter->jump_targets, label)) {
        end_block(rewriter);
    }
    if (g_strcmp0(label, rewriter->declared_function) == 0) {
        rewriter->in_function = true;
        const char *name = label + (*label == '"');
        g_string_append_printf(rewriter->listing, "\t.ascii \"F %.*s\\n\"\n",
                               (int)strcspn(name, "\""), name);
    }
}

static void read_directive(Rewriter *rewriter, const OvInstructionText *text)
{
    if (g_str_equal(text->mnemonic, ".type") && !g_str_has_prefix(text->operands, ".L") &&
        (strstr(text->operands, "@function") || strstr(text->operands, "%function"))) {
        g_free(rewriter->declared_function);
        rewriter->declared_function = g_strndup(text->operands, strcspn(text->operands, ", \t"));
    } else if (g_str_equal(text->mnemonic, ".size")) {
        end_block(rewriter);
        rewriter->in_function = false;
    }
}

/* Steps over the red zone, with `lea`, which keeps the flags. */
static void count_x86(Rewriter *rewriter, const char *statement)
{
    g_string_append_printf(rewriter->code,
                           "\tleaq -128(%%rsp), %%rsp\n"
                           "\tpushq %%r11\n"
                           "\tleaq .Lov_block%d(%%rip), %%r11\n"
                           "\tcall ov_flops_count\n"
                           "\tpopq %%r11\n"
                           "\tleaq 128(%%rsp), %%rsp\n"
                           "\t%s\n",
                           rewriter->blocks, statement);
}

/* The function must not grow: the compiler has chosen short branches and one-byte jump tables for
 * its size. So a jump replaces the instruction, which moves out of line behind the count. */
static void count_aarch64(Rewriter *rewriter, const char *statement, const char *prefixed)
{
    int block = rewriter->blocks;
    g_string_append_printf(rewriter->code,
                           "\tb .Lov_count%d\n"
                           "\t.subsection 1\n"
                           ".Lov_count%d:\n"
                           "\tstp x0, x30, [sp, #-16]!\n"
                           "\tadrp x0, .Lov_block%d\n"
                           "\tadd x0, x0, :lo12:.Lov_block%d\n"
                           "\tbl ov_flops_count\n"
                           "\tldp x0, x30, [sp], #16\n"
                           "\t%s\n"
                           "\t%s\n"
                           "\tb .Lov_return%d\n"
                           "\t.subsection 0\n",
                           block, block, block, block, statement, prefixed ? prefixed : "", block);
    rewriter->owes_return_label = prefixed != NULL;
    if (!prefixed) {
        g_string_append_printf(rewriter->code, ".Lov_return%d:\n", block);
    }
}

/* The length of the label that a statement starts with, or 0. */
static size_t label_length(const char *statement)
{
    size_t length = strcspn(statement, ": \t#/");
    return statement[length] == ':' ? length : 0;
}

static bool is_instruction(const char *statement)
{
    return (g_ascii_isalpha(*statement) || *statement == '{') && !label_length(statement);
}

static const char *next_instruction(char *const *lines)
{
    while (*lines && !is_instruction(skip_blanks(*lines))) {
        lines++;
    }
    return *lines ? skip_blanks(*lines) : "";
}

/* Returns whether it has written the instruction itself. */
static bool read_instruction(Rewriter *rewriter, const char *statement, char *const *later_lines)
{
    g_autofree char *bare = g_strdup(statement);
    char *comment = strstr(bare, rewriter->machine == EM_AARCH64 ? "//" : "#");
    if (comment) {
        *comment = '\0';
    }
    OvInstructionText text = ov_instruction_split(bare);
    OvOperation operation = ov_instruction_classify(rewriter->machine, &text);
    /* Nothing may come between movprfx and its instruction, nor into an exclusive sequence. */
    bool is_prefix = g_str_equal(text.mnemonic, "movprfx");
    bool opens = operation.flops || is_prefix || ov_word_starts(text.mnemonic, "ldxr ldaxr");
    bool counts = opens && rewriter->in_function && !rewriter->block_is_counted;
    if (counts) {
        rewriter->blocks++;
        rewriter->block_is_counted = true;
        g_string_append_printf(rewriter->listing,
                               "\t.balign 8, 10\n.Lov_block%d:\n\t.ascii \"B\"\n",
                               rewriter->blocks);
        if (rewriter->machine == EM_AARCH64) {
            count_aarch64(rewriter, bare, is_prefix ? next_instruction(later_lines) : NULL);
        } else {
            count_x86(rewriter, bare);
        }
    } else if (rewriter->owes_return_label) {
        g_string_append_printf(rewriter->code, "\tnop\n.Lov_return%d:\n", rewriter->blocks);
        rewriter->owes_return_label = false;
        counts = true;
    }
    if (operation.flops && rewriter->in_function) {
        g_string_append_printf(rewriter->listing, "\t.ascii \" %d%s\"\n", operation.flops,
                               operation.is_scalable ? "v" : "");
    }
    if (operation.flow != OV_FLOW_NEXT) {
        end_block(rewriter);
    }
    return counts;
}

static void read_line(Rewriter *rewriter, char *const *lines)
{
    const char *statement = skip_blanks(*lines);
    for (size_t length; (length = label_length(statement)) > 0;) {
        g_autofree char *label = g_strndup(statement, length);
        read_label(rewriter, label);
        g_string_append_printf(rewriter->code, "%s:\n", label);
        statement = skip_blanks(statement + length + 1);
    }
    if (*statement == '.') {
        OvInstructionText text = ov_instruction_split(statement);
        read_directive(rewriter, &text);
    }
    if (!is_instruction(statement) || !read_instruction(rewriter, statement, lines + 1)) {
        g_string_append_printf(rewriter->code, "%s\n", statement);
    }
}

/* gcc names the architecture on Arm; clang only gives itself away by its comments. */
static int find_machine(const char *assembly)
{
    bool is_arm =
        g_regex_match_simple("^\\t\\.arch armv[89]|^\\t\\.\\w+\\t\\S+ +// -- Begin function",
                             assembly, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return is_arm ? EM_AARCH64 : EM_X86_64;
}

static char *instrument_text(const char *assembly, GError **error)
{
    if (g_str_has_prefix(assembly, "; ModuleID") || strstr(assembly, "\t.section\t.gnu.lto_")) {
        ov_fail(error, OV_ERROR_PROGRAM,
                "operations cannot be counted under link-time optimization; profile without -flto");
        return NULL;
    }
    if (g_regex_match_simple("\\A(\\t\\.(file|text).*\\n)*\\t\\.intel_syntax", assembly,
                             G_REGEX_RAW, 0)) {
        ov_fail(error, OV_ERROR_PROGRAM,
                "operations cannot be counted in Intel syntax; profile without -masm=intel");
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit_set(assembly, "\n", -1);
    g_autoptr(GHashTable) jump_targets = find_jump_targets(lines);
    g_autoptr(GString) listing = g_string_new("\t.section ov_flops,\"a\"\n\t.balign 8, 10\n");
    Rewriter rewriter = {.machine = find_machine(assembly),
                         .jump_targets = jump_targets,
                         .code = g_string_new(NULL),
                         .listing = listing};
    for (char **line = lines; *line; line++) {
        read_line(&rewriter, line);
    }
    end_block(&rewriter);
    g_free(rewriter.declared_function);
    g_string_append_printf(rewriter.code, "%s\t.byte 10\n\t.balign 8, 10\n", listing->str);
    return g_string_free(rewriter.code, false);
}

bool ov_flops_instrument(const char *path, const char *output_path, GError **error)
{
    g_autofree char *assembly = NULL;
    size_t size;
    if (!g_file_get_contents(path, &assembly, &size, error)) {
        return false;
    }
    /* clang writes NUL bytes into its comments. */
    for (char *nul = assembly; (nul = memchr(nul, 0, size - (nul - assembly)));) {
        *nul = ' ';
    }
    g_autofree char *instrumented = instrument_text(assembly, error);
    return instrumented && g_file_set_contents(output_path, instrumented, -1, error);
}
