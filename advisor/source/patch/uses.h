/* What becomes of an expression: whether it is copied, lent, or changed. */
#pragma once

#include "source/facts/facts.h"

/* Whether it is only tested for being null. */
bool ov_value_is_tested(const OvNode *node);

/* The parameter of a function with a body that receives this child of a call, or NULL. */
const OvNode *ov_parameter_for(const OvNode *argument);

/* Whether it assigns, increments or calls what may do so. */
bool ov_has_side_effects(const OvSourceFacts *facts, const OvNode *node);

/* Whether it calls a library object that may hold any code, as a std::function does. */
bool ov_calls_wrapper(const OvNode *call);

/* `root`, and then each function (OvNode) that it may call. */
GPtrArray *ov_reached_from(const OvNode *root);

/* Whether a copy of this struct would do as well as the struct itself. */
bool ov_copy_will_do(const OvSourceFacts *facts, const OvNode *node);

/* Where a pointer to the field `node` may come to reach beyond that field; else NULL. Sets
 * `*is_lent` if an array in it is passed on, to code that is trusted to stay inside. */
const OvNode *ov_field_escape(const OvNode *node, bool *is_lent);

/* Whether it is variables and their members and elements, with no more than arithmetic. */
bool ov_is_plain_path(const OvSourceFacts *facts, const OvNode *node);

/* Whether such a path has another meaning under the directive. */
bool ov_path_is_privatized(const OvNode *path, const OvDirective *directive);

/* Whether it is assigned, stepped, swapped, moved from, or lent to the library by its address. */
bool ov_is_written(const OvNode *node);

/* A node in `root`, or in what that calls, that may give such a path another value; else NULL. */
const OvNode *ov_path_change(const OvNode *path, const OvNode *root);

/* Whether a pointer or a reference that can write it is made of `node`, and may be kept. */
bool ov_is_borrowed(const OvNode *node);

/* Whether `node`, or a field or element of it, is assigned or borrowed here. */
bool ov_may_be_written(const OvNode *node);
