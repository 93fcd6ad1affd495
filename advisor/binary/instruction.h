/* What an instruction does, judged from its text, so that one judgement serves a disassembly and a
 * compiler's assembly output alike. x86-64 is read in AT&T syntax. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OV_FLOW_NEXT,
    OV_FLOW_CALL,
    OV_FLOW_BRANCH, /* to the target or the next instruction */
    OV_FLOW_JUMP,
    OV_FLOW_END, /* a return or a trap */
} OvFlow;

typedef struct {
    OvFlow flow;
    bool is_indirect; /* of a call or a jump */
    bool is_padding;
    bool loads, stores;
    bool divides; /* a floating-point division or square root */
    bool gathers; /* or scatters */
    /* The data handled in floating-point or vector registers. 0 for other instructions, and for
     * copies, shuffles and bit operations, which look the same in scalar and in vector code. */
    int bits;
    bool is_vector;
    bool is_scalable; /* SVE: `bits` and `flops` are for each 128 bits of the machine's vectors */
    int flops;
} OvOperation;

/* An instruction's text in two parts, without prefixes. */
typedef struct {
    char mnemonic[24];
    const char *operands;
} OvInstructionText;

/* `operands` points into `text`. */
OvInstructionText ov_instruction_split(const char *text);

/* `machine` is EM_X86_64 or EM_AARCH64. */
OvOperation ov_instruction_classify(int machine, const OvInstructionText *text);
OvOperation ov_x86_classify(const OvInstructionText *text);
OvOperation ov_aarch64_classify(const OvInstructionText *text);
