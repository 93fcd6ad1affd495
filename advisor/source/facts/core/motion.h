/* How a value changes from one iteration of a loop to the next. Unlike ov_sum_varies, this takes
 * distinct pointers not to overlap, and holds each inner loop at one iteration. */
#pragma once

#include "source/facts/core/sum.h"

/* Of several causes, the latest counts. */
typedef enum {
    OV_MOTION_NONE,
    OV_MOTION_LINEAR,
    OV_MOTION_CURVED,    /* other arithmetic on the counter that rises or falls with it */
    OV_MOTION_IRREGULAR, /* any other function of it */
    OV_MOTION_UNKNOWN,
    OV_MOTION_LOADED, /* read from a place that moves */
} OvMotion;

OvMotion ov_motion(const OvSum *sum, const OvLoopFacts *loop);

/* Whether it moves neither with `loop` nor with a loop inside it. */
bool ov_sum_rests(const OvSum *sum, const OvLoopFacts *loop);

/* `element` is the size that counts as a unit stride, beside `size`. */
OvStride ov_address_stride(const OvSum *address, long element, long size, const OvLoopFacts *loop);

/* What all addresses in one array have in common, whatever their indices and their times. */
const OvAtom *ov_array_of(const OvSourceFacts *facts, const OvAtom *base);

typedef struct OvPlace {
    const OvSum *address, *bytes;
    const OvSum *element; /* the address of the element that it is part of */
    const OvAtom *array;
    const OvSpot *spot;
    const OvNode *lvalue; /* within an accessor, if the access is a call of one */
    bool is_restricted;
} OvPlace;
