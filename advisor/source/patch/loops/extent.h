/* How many elements an array has, from its declaration or its allocation. */
#pragma once

#include "source/patch/loops/kinds.h"

/* The value of integer arithmetic on constants, and on variables that keep their first value. */
bool ov_fixed_value(const OvSourceFacts *facts, const OvNode *node, long *value);

/* The count in malloc(n * sizeof x), calloc(n, sizeof x) or new T[n]; else NULL. */
const OvNode *ov_allocated_count(const OvNode *allocation, const OvType *element);

/* The count in `std::vector<T> v(n)` or `v(n, value)`; else NULL. */
const OvNode *ov_constructed_count(const OvSymbol *container);

/* The number of elements that `array` holds or points to, as text that is valid at `at`, with its
 * largest value in `count`, which is OV_UNKNOWN if it is set at run time. NULL if it is not known.
 */
char *ov_array_extent(const OvSourceFacts *facts, const OvSymbol *array, const OvNode *at,
                      long *count);
