/* The state of one whole-program rewrite, shared by its steps.
 *
 * A holder is a variable, parameter, field or function whose value is one of the arrays. An alias
 * is a local reference or pointer to one element; it becomes an index. Each step allows only the
 * forms that it knows, and returns false once it has refused. */
#pragma once

#include "source/facts/facts.h"
#include "source/patch/layout/parts.h"

typedef enum {
    OV_SHAPE_NONE,
    OV_SHAPE_POINTER,
    OV_SHAPE_FIXED,
    OV_SHAPE_VECTOR,
} OvShape;

/* The generated code that the edits call for. */
typedef enum {
    OV_NEEDS_ALLOC = 1 << 0,
    OV_NEEDS_ZEROS = 1 << 1,
    OV_NEEDS_NEW = 1 << 2,
    OV_NEEDS_FIXED = 1 << 3,
    OV_NEEDS_VIEW = 1 << 4, /* of a fixed array */
    OV_NEEDS_VECTOR = 1 << 5,
    OV_NEEDS_RESIZE = 1 << 6,
    OV_NEEDS_ASSIGN = 1 << 7,
    OV_NEEDS_PUSH = 1 << 8,
    OV_NEEDS_EMPLACE = 1 << 9,
    OV_NEEDS_POP = 1 << 10,
    OV_NEEDS_CLEAR = 1 << 11,
    OV_NEEDS_EMPTY = 1 << 12,
    OV_NEEDS_DATA = 1 << 13,
    OV_NEEDS_SWAP = 1 << 14, /* of two elements */
    OV_NEEDS_FILL = 1 << 15, /* with zeros */
    OV_NEEDS_COPY = 1 << 16,
    OV_NEEDS_FREE = 1 << 17,
} OvNeeds;

/* One element, where it is used. */
typedef struct {
    const OvNode *node; /* a[i], an alias, *alias, or v.back() */
    const OvNode *array;
    const char *index; /* NULL for a subscript, whose index stays where it is */
} OvElement;

typedef struct {
    const OvNode *array;
    const char *name; /* of its local copy in the hot loop; NULL if it has none */
} OvView;

typedef struct {
    const OvSourceFacts *facts;
    const OvLoopFacts *loop;
    const OvStruct *record;
    OvPatch *patch;
    OvRefusal *refusal;
    OvPart *parts;
    bool is_cxx;
    OvNeeds needs;

    GStringChunk *strings;
    const char *scope; /* "ns::", which all the names below lack */
    const char *arrays_type, *vector_type, *fixed_type;
    const char *prefix, *macro_prefix; /* "cell_arrays", "CELL_ARRAYS" */
    const char *block;                 /* the member that points to the allocation */

    GPtrArray *holders;  /* OvSymbol */
    GPtrArray *aliases;  /* OvSymbol */
    GPtrArray *values;   /* OvNode: expressions whose value is one of the arrays */
    GHashTable *seen;    /* all of those */
    GArray *elements;    /* OvElement */
    GArray *views;       /* OvView */
    GArray *dropped;     /* OvSpan that the edits remove, with the sizeof in it */
    GPtrArray *in_macro; /* OvNode: names of holders that macros have as arguments */
} OvSoa;

/* soa.c */
OvPatch *ov_soa_patch(const OvLoopFacts *loop, const OvStruct *record, OvRefusal *refusal);
const char *ov_soa_format(OvSoa *soa, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *ov_soa_phrase(OvSoa *soa, const OvNode *node);
OvShape ov_soa_shape(const OvSoa *soa, const OvType *type);

/* Refuses with "`NODE` WHY". */
bool ov_soa_refuse(OvSoa *soa, const OvNode *node, const char *why, ...) G_GNUC_PRINTF(3, 4);

/* flow.c: finds all that is connected with the holders, and edits it but for the elements. */
void ov_soa_add_holder(OvSoa *soa, const OvSymbol *symbol);
void ov_soa_add_value(OvSoa *soa, const OvNode *node);
bool ov_soa_follow(OvSoa *soa);

/* holders.c: retypes a holder, and adds its uses, twins and arguments. */
bool ov_soa_follow_holder(OvSoa *soa, const OvSymbol *symbol);
const OvType *ov_soa_held_type(const OvSymbol *symbol);

/* Refuses a function or lambda whose callers cannot all be found. */
bool ov_soa_check_callable(OvSoa *soa, const OvNode *function);

/* library.c: the standard library's part in that. */
bool ov_soa_is_allocation(const OvNode *node);
bool ov_soa_allocate(OvSoa *soa, const OvNode *node);
bool ov_soa_library_result(OvSoa *soa, const OvNode *call);
bool ov_soa_library_argument(OvSoa *soa, const OvNode *argument);
bool ov_soa_delete(OvSoa *soa, const OvNode *node);

/* Makes it a call of the generated function with this ending. */
void ov_soa_rename_call(OvSoa *soa, const OvNode *call, const char *helper);
/* If this sizeof is part of `sizeof a / sizeof a[0]`, writes the length there. */
void ov_soa_replace_length(OvSoa *soa, const OvNode *size);

/* declarations.c */
bool ov_soa_retype(OvSoa *soa, const OvNode *declaration);
bool ov_soa_retype_temporary(OvSoa *soa, const OvNode *node);
bool ov_soa_retype_as_index(OvSoa *soa, const OvNode *declaration, const char *type);

/* Whether all that are declared with one written type change alike. */
bool ov_soa_check_declarators(OvSoa *soa);

/* aliases.c */
bool ov_soa_is_alias(const OvSymbol *variable);
bool ov_soa_add_alias(OvSoa *soa, const OvSymbol *variable);
bool ov_soa_range_for(OvSoa *soa, const OvNode *loop);

/* Turns the uses of a pointer or iterator that has become an index into elements of `array`. */
bool ov_soa_add_walker_uses(OvSoa *soa, const OvSymbol *walker, const OvNode *array);

/* walks.c: `for (p = a; p < a + n; p++)` and `for (auto it = v.begin(); it != v.end(); ++it)`.
 * The loop of that form whose head has this mention of its array, or NULL. */
const OvNode *ov_soa_walk_of(const OvNode *array);
const OvNode *ov_soa_walk_by(const OvSymbol *walker);
bool ov_soa_count_instead(OvSoa *soa, const OvNode *loop);

/* loans.c: an element that a serial statement lends to a function is copied out and back. */
bool ov_soa_can_lend(const OvSoa *soa, const OvElement *element);
void ov_soa_lend(OvSoa *soa, const OvElement *element);

/* elements.c */
bool ov_soa_add_element(OvSoa *soa, OvElement element);
bool ov_soa_edit_elements(OvSoa *soa);

/* views.c: the name to use in place of the element's array, or NULL. */
const char *ov_soa_view_for(OvSoa *soa, const OvElement *element);

/* macros.c: a[i].x and null tests, where they are written out as the arguments of a macro. */
bool ov_soa_add_macro_argument(OvSoa *soa, const OvNode *node);
bool ov_soa_edit_macro_arguments(OvSoa *soa);

/* hidden.c: code that could use the arrays without the tree showing it. */
bool ov_soa_check_hidden(OvSoa *soa);

/* owners.c: the structs that have a holder as a field. */
bool ov_soa_check_owners(OvSoa *soa);

/* helpers.c: the new types and functions, after the struct. */
bool ov_soa_add_helpers(OvSoa *soa);
