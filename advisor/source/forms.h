/* Small questions about the form of nodes and types, which need no analysis. */
#pragma once

#include "source/syntax.h"

bool ov_type_is_number(const OvType *type);

/* The type with all array dimensions taken off. */
const OvType *ov_type_innermost(const OvType *type);

/* The same with pointers, references and containers taken off too. */
const OvType *ov_type_base(const OvType *type);

/* Whether a field is a reference. Takes NULL. */
bool ov_struct_has_reference(const OvStruct *record);

/* Whether code that was not read may name it: Fortran, or the rest of a program without main. */
bool ov_is_used_unseen(const OvSyntax *syntax, const OvSymbol *symbol);

/* The first use of `symbol` inside `root`, or NULL. */
const OvNode *ov_use_within(const OvSymbol *symbol, const OvNode *root);
bool ov_declared_within(const OvSymbol *symbol, const OvNode *root);

/* The function or lambda that holds `node`, or NULL. */
const OvNode *ov_routine_of(const OvNode *node);

/* The statement inside any braces that hold nothing else. Takes NULL. */
const OvNode *ov_without_braces(const OvNode *statement);

/* The loop or switch that a break or continue belongs to. */
const OvNode *ov_jump_owner(const OvNode *jump);

const OvNode *ov_under_casts(const OvNode *value);

/* The integer 0 or a null pointer. */
bool ov_is_zero(const OvNode *value);

/* Whether nothing receives its value. */
bool ov_value_is_dropped(const OvNode *node);

/* The element, member or pointee that an expression leads to; the expression itself if none. */
const OvNode *ov_element_reached(const OvNode *use);

/* Or a decrement. */
bool ov_node_is_increment(const OvNode *node);

/* Whether this very expression is assigned to, incremented or decremented. */
bool ov_node_is_target(const OvNode *node);

/* Whether anything inside `root` is. */
bool ov_node_writes(const OvNode *root);

/* Whether it is a call of one of these space-separated functions of the system's. */
bool ov_is_library_call(const OvNode *node, const char *names);

/* The VARIABLE of `function`, a FUNCTION or LAMBDA, that takes argument `index`; else NULL. */
const OvNode *ov_parameter(const OvNode *function, guint index);

/* The argument for a parameter; NULL if the call leaves it to its default. */
const OvNode *ov_call_argument(const OvNode *call, const OvSymbol *parameter);

/* Whether a `new` is given a pointer, and so may build in memory that exists. */
bool ov_new_is_placed(const OvNode *node);
