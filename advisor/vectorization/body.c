#include "vectorization/body.h"

#include "base/words.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    REGISTERS = 32,
    MOST_OPERANDS = 4,
};

/* An instruction's floating-point and vector registers, by number. */
typedef struct {
    int written; /* or -1 */
    int read[MOST_OPERANDS];
    int read_count;
    uint64_t address;
    bool adds; /* one floating-point element */
} DataFlow;

static int register_number(const char *operand, bool is_arm)
{
    operand += strspn(operand, " \t{");
    const char *digits = NULL;
    if (is_arm && operand[0] && strchr("hsdqvz", operand[0])) {
        digits = operand + 1;
    } else if (!is_arm && operand[0] == '%' && operand[1] && g_str_has_prefix(operand + 2, "mm")) {
        digits = operand + 4;
    }
    return digits && g_ascii_isdigit(*digits) ? (int)(strtoul(digits, NULL, 10) % REGISTERS) : -1;
}

static DataFlow data_flow(const OvInstructionText *text, const OvOperation *operation, bool is_arm)
{
    DataFlow flow = {.written = -1};
    const char *name = text->mnemonic + (text->mnemonic[0] == 'v');
    flow.adds = !operation->is_vector && operation->flops &&
                ov_word_starts(name, "add sub fadd fsub fmadd fmsub fnmadd fnmsub");
    /* The destination is first on Arm and last on x86, where two-operand forms read it too. */
    bool reads_destination = is_arm
                                 ? ov_word_starts(name, "fmla fmls")
                                 : operation->flops && (name == text->mnemonic || name[0] == 'f');
    g_auto(GStrv) operands = g_strsplit(text->operands, ",", -1);
    for (int i = 0; operands[i]; i++) {
        int number = register_number(operands[i], is_arm);
        bool is_destination = !operation->stores && (is_arm ? i == 0 : !operands[i + 1]);
        if (is_destination) {
            flow.written = number;
        }
        if (number >= 0 && (!is_destination || reads_destination) &&
            flow.read_count < MOST_OPERANDS) {
            flow.read[flow.read_count++] = number;
        }
    }
    return flow;
}

/* By how many dependent scalar additions the longest chain grows from one pass to the next.
 * `*last` becomes the address of the last of them. */
static int carried_additions(const GArray *flows, uint64_t *last)
{
    int depth[REGISTERS] = {0};
    int deepest = 0, before = 0;
    for (int pass = 0; pass < 3; pass++) {
        before = deepest;
        for (guint i = 0; i < flows->len; i++) {
            const DataFlow *flow = &g_array_index(flows, DataFlow, i);
            int longest = 0;
            for (int k = 0; k < flow->read_count; k++) {
                longest = MAX(longest, depth[flow->read[k]]);
            }
            if (flow->written >= 0) {
                depth[flow->written] = longest + flow->adds;
                *last = depth[flow->written] > deepest ? flow->address : *last;
                deepest = MAX(deepest, depth[flow->written]);
            }
        }
    }
    return deepest - before;
}

/* The bits of a vector instruction, else 0. Bit operations and shuffles count where they load a
 * vector of data; scalar code uses them only on registers and constants. */
static int vector_bits(const OvOperation *operation, const OvInstructionText *text)
{
    const char *name = text->mnemonic + (text->mnemonic[0] == 'v');
    if (operation->is_vector || !operation->loads || strstr(text->operands, "%rip") ||
        !ov_word_starts(name, "pand por pxor pternlog perm pshuf")) {
        return operation->is_vector ? operation->bits : 0;
    }
    return strstr(text->operands, "%zmm") ? 512 : strstr(text->operands, "%ymm") ? 256 : 128;
}

static void note_instruction_set(OvLoopBody *body, const OvInstructionText *text, bool is_arm)
{
    static const char *const ARM[] = {"NEON", "SVE"}, *const X86[] = {"SSE", "AVX", "AVX-512"};
    bool has_avx512 = body->instruction_set == X86[2] || strstr(text->operands, "%zmm") ||
                      strstr(text->operands, "%k");
    body->instruction_set = is_arm       ? ARM[body->is_scalable]
                            : has_avx512 ? X86[2]
                                         : X86[text->mnemonic[0] == 'v'];
}

static bool uses_stack(const OvInstructionText *text)
{
    return strstr(text->operands, "(%rsp)") || strstr(text->operands, "(%rbp)") ||
           strstr(text->operands, "[sp");
}

static void count_data(OvLoopBody *body, const OvOperation *operation,
                       const OvInstructionText *text, bool is_arm)
{
    int bits = vector_bits(operation, text);
    bool adds_lanes_in_order = ov_word_among(text->mnemonic, "fadda");
    body->sums_in_order |= adds_lanes_in_order;
    body->gathers |= operation->gathers;
    if (bits == 0) {
        body->scalar += operation->bits > 0;
        body->vector_logic += is_arm ? ov_word_starts(text->mnemonic, "and orr eor bic") &&
                                           strchr(text->operands, '.')
                                     : ov_word_starts(text->mnemonic + (text->mnemonic[0] == 'v'),
                                                      "pand por pxor pternlog");
        return;
    }
    body->vector++;
    body->divides_vectors |= operation->divides;
    body->vector_loads += operation->loads && ov_word_starts(text->mnemonic, "mov vmov ld vinsert");
    body->vector_arithmetic += operation->flops && !adds_lanes_in_order;
    body->vector_stores += operation->stores && !uses_stack(text);
    body->width_bits = MAX(body->width_bits, bits);
    body->is_scalable |= operation->is_scalable;
    note_instruction_set(body, text, is_arm);
}

static int common_divisor(int a, int b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Unrolling multiplies the arithmetic and the stores of every line alike. */
static int count_copies(OvModule *module, OvDecoder *decoder, const GArray *instructions,
                        const GArray *indices, bool of_vectors)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < indices->len; i++) {
        const OvInstruction *instruction =
            &g_array_index(instructions, OvInstruction, g_array_index(indices, int, i));
        const OvOperation *operation = &instruction->operation;
        if ((!operation->flops && !operation->stores) || operation->is_vector != of_vectors) {
            continue;
        }
        OvInstructionText text = ov_instruction_split(ov_decoder_text(decoder, instruction));
        int weight = ov_word_among(text.mnemonic, "stp") ? 2 : 1;
        gsize line = ov_module_place(module, instruction->address).user.line;
        text.mnemonic[operation->stores ? 0 : strlen("vadd")] = '\0'; /* forms of one operation */
        void *key = GSIZE_TO_POINTER(line << 32 | g_str_hash(text.mnemonic));
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));

        g_hash_table_insert(counts, key, GINT_TO_POINTER(count + weight));
    }
    int copies = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (void *count; g_hash_table_iter_next(&each, NULL, &count);) {
        copies = common_divisor(GPOINTER_TO_INT(count), copies);
    }
    return copies;
}

int ov_compare_indices(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static bool holds(const GArray *indices, int index)
{
    return bsearch(&index, indices->data, indices->len, sizeof index, ov_compare_indices) != NULL;
}

static void follow_flow(OvLoopBody *body, const GArray *instructions, const GArray *indices,
                        int index)
{
    const OvInstruction *instruction = &g_array_index(instructions, OvInstruction, index);
    OvFlow flow = instruction->operation.flow;
    int target =
        flow == OV_FLOW_NEXT ? -1 : ov_instructions_find(instructions, instruction->target);
    bool stays = flow == OV_FLOW_BRANCH && holds(indices, index + 1) && holds(indices, target);
    if (stays || (flow == OV_FLOW_JUMP && instruction->operation.is_indirect)) {
        body->forks = true;
    } else if (flow == OV_FLOW_BRANCH) {
        g_array_append_val(body->exits, *instruction);
    } else if (flow == OV_FLOW_CALL || (flow == OV_FLOW_JUMP && target < 0)) {
        g_array_append_val(body->calls, *instruction);
    }
}

OvLoopBody ov_loop_body_read(OvModule *module, OvDecoder *decoder, const GArray *instructions,
                             const GArray *indices)
{
    OvLoopBody body = {.calls = g_array_new(false, false, sizeof(OvInstruction)),
                       .exits = g_array_new(false, false, sizeof(OvInstruction))};
    bool is_arm = ov_module_machine(module) == EM_AARCH64;
    g_autoptr(GArray) flows = g_array_new(false, false, sizeof(DataFlow));
    for (guint i = 0; i < indices->len; i++) {
        int index = g_array_index(indices, int, i);
        const OvInstruction *instruction = &g_array_index(instructions, OvInstruction, index);
        const OvOperation *operation = &instruction->operation;
        const char *whole = ov_decoder_text(decoder, instruction);
        OvInstructionText text = ov_instruction_split(whole);
        if (strstr(whole, "\tlock") ||
            ov_word_starts(text.mnemonic, "cas ldadd ldset ldclr ldeor swp ldxr ldaxr")) {
            body.atomic = instruction->address;
        }
        body.instructions += !operation->is_padding;
        count_data(&body, operation, &text, is_arm);
        DataFlow flow = data_flow(&text, operation, is_arm);
        flow.address = instruction->address;
        g_array_append_val(flows, flow);
        body.scalar_adds += flow.adds;
        follow_flow(&body, instructions, indices, index);
    }
    int additions = carried_additions(flows, &body.sum);
    body.sum = additions >= 1 ? body.sum : 0;
    body.sums_in_order |= additions >= 2;
    body.copies = count_copies(module, decoder, instructions, indices,
                               body.vector_arithmetic + body.vector_stores > 0);
    return body;
}

void ov_loop_body_clear(OvLoopBody *body)
{
    g_clear_pointer(&body->calls, g_array_unref);
    g_clear_pointer(&body->exits, g_array_unref);
}

char *ov_loop_body_text(OvDecoder *decoder, const GArray *instructions, const GArray *indices)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < indices->len; i++) {
        const OvInstruction *instruction =
            &g_array_index(instructions, OvInstruction, g_array_index(indices, int, i));
        if (!instruction->operation.is_padding) {
            g_string_append_printf(text, "%s\n", ov_decoder_text(decoder, instruction));
        }
    }
    return g_string_free(text, false);
}
