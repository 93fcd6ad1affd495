#include "source/facts/core/library.h"

#include "base/words.h"

#include <string.h>

static const char ERRNO_MATHS[] =
    "sqrt pow exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb sin cos tan asin acos atan2 "
    "sinh cosh acosh atanh hypot fmod remainder fdim erfc tgamma lgamma ldexp scalbn nextafter "
    "lrint llrint lround llround j0 j1 jn y0 y1 yn csqrt cpow cexp clog csin ccos ctan cabs carg";
static const char QUIET_MATHS[] =
    "fabs abs labs llabs min max fmin fmax clamp floor ceil trunc round rint nearbyint copysign "
    "fma cbrt atan tanh asinh erf isnan isinf isfinite isnormal signbit fpclassify isinf_sign "
    "creal cimag conj real imag norm arg polar";
static const char WRITING_MATHS[] = "modf frexp sincos remquo";
static const char PURE[] = "expect prefetch assume assume_aligned unreachable huge_val inf nan "
                           "popcount popcountll clz clzll ctz ctzll epsilon infinity lowest "
                           "quiet_NaN";
static const char READING[] = "strlen strcmp strncmp memcmp atoi atol atof";
static const char ALLOCATORS[] = "malloc calloc realloc free aligned_alloc posix_memalign memalign "
                                 "valloc strdup _mm_malloc _mm_free omp_alloc omp_free";
static const char GROWING_METHODS[] =
    "push_back emplace_back push_front emplace_front resize reserve insert emplace assign append "
    "shrink_to_fit reset operator=";
static const char VIEWING_METHODS[] =
    "size empty capacity data get begin end cbegin cend front back at";
static const char CHANGING_METHODS[] = "clear pop_back erase fill";
static const char COPIERS[] = "memcpy memmove memset strcpy strncpy";
static const char OUTPUT[] = "printf fprintf puts fputs putchar putc fputc fwrite fflush perror "
                             "vprintf vfprintf write fopen fclose fseek exit abort _exit "
                             "__assert_fail getchar getc fgetc";
static const char INPUT[] = "scanf fscanf sscanf sprintf snprintf fread fgets read getline";
static const char THREAD_NUMBERS[] = "omp_get_thread_num omp_get_num_threads omp_in_parallel "
                                     "omp_get_level omp_get_ancestor_thread_num";

/* Also as sqrtf or sqrtl. */
static bool is_maths(const char *words, const char *name)
{
    char stem[16];
    size_t length = g_strlcpy(stem, name, sizeof stem);
    if (ov_word_among(name, words)) {
        return true;
    }
    if (length < 2 || length >= sizeof stem || !strchr("fl", stem[length - 1])) {
        return false;
    }
    stem[length - 1] = '\0';
    return ov_word_among(stem, words);
}

static bool takes_only_scalars(const OvNode *call)
{
    for (guint i = 0; i < call->count; i++) {
        if (call->children[i] && !ov_type_is_scalar(call->children[i]->type)) {
            return false;
        }
    }
    return true;
}

static const OvType *object_type(const OvNode *call)
{
    const OvNode *object = call->has_target ? ov_child(call, 0) : NULL;
    const OvType *type = object ? object->type : NULL;
    return ov_kind_of(type) == OV_TYPE_POINTER ? type->element : type;
}

const OvType *ov_container_call(const OvNode *call, const char *names)
{
    if (call->kind != OV_NODE_CALL || !call->symbol) {
        return NULL;
    }
    const OvType *type = object_type(call);
    return ov_kind_of(type) == OV_TYPE_CONTAINER && ov_word_among(call->symbol->name, names) ? type
                                                                                             : NULL;
}

static const OvLibraryCall UNKNOWN_CALL = {OV_CALL_UNKNOWN,
                                           OV_EFFECT_UNKNOWN | OV_EFFECT_READS | OV_EFFECT_WRITES};
static const OvLibraryCall ALLOCATING_CALL = {OV_CALL_ALLOCATOR, OV_EFFECT_ALLOCATES};

static bool is_stream(const OvType *type)
{
    return ov_kind_of(type) == OV_TYPE_STRUCT && !type->record->definition &&
           strstr(type->spelling, "stream");
}

static OvLibraryCall construction(const OvNode *call)
{
    const OvType *type = call->type;
    if (ov_kind_of(type) == OV_TYPE_CONTAINER) {
        bool allocates = !ov_word_among(type->library_name, "array span");
        return allocates ? (OvLibraryCall){OV_CALL_ALLOCATOR, OV_EFFECT_ALLOCATES | OV_EFFECT_READS}
                         : (OvLibraryCall){OV_CALL_PURE};
    }
    type = ov_type_innermost(type);
    bool is_plain = type->record && type->record->definition && call->count == 0 &&
                    !type->record->has_special_members && !type->record->has_bases;
    return ov_type_is_scalar(type) || is_plain ? (OvLibraryCall){OV_CALL_PURE} : UNKNOWN_CALL;
}

static OvLibraryCall method_or_operator(const OvNode *call, const char *name)
{
    if (ov_container_call(call, VIEWING_METHODS)) {
        return (OvLibraryCall){OV_CALL_PURE, OV_EFFECT_READS};
    }
    if (ov_container_call(call, CHANGING_METHODS)) {
        return (OvLibraryCall){OV_CALL_UNKNOWN, OV_EFFECT_READS | OV_EFFECT_WRITES, true};
    }
    if (is_stream(call->type) || is_stream(object_type(call))) {
        return (OvLibraryCall){OV_CALL_IO, OV_EFFECT_IO | OV_EFFECT_READS, false,
                               !strcmp(name, "operator>>") || !strcmp(name, "getline")};
    }
    if (takes_only_scalars(call) && ov_kind_of(object_type(call)) != OV_TYPE_STRUCT &&
        ov_word_among(name, "operator+ operator- operator* operator/ operator== operator!=")) {
        return (OvLibraryCall){OV_CALL_PURE};
    }
    if (ov_kind_of(object_type(call)) == OV_TYPE_COMPLEX) {
        return call->symbol->is_const_method
                   ? (OvLibraryCall){OV_CALL_PURE}
                   : (OvLibraryCall){OV_CALL_UNKNOWN, OV_EFFECT_READS | OV_EFFECT_WRITES, true};
    }
    bool grows = ov_container_call(call, GROWING_METHODS) ||
                 (call->has_target && ov_word_among(name, "push_back emplace_back insert emplace"));
    return grows ? (OvLibraryCall){OV_CALL_ALLOCATOR,
                                   OV_EFFECT_ALLOCATES | OV_EFFECT_READS | OV_EFFECT_WRITES, true}
                 : UNKNOWN_CALL;
}

static OvLibraryCall free_function(const OvNode *call, const char *name)
{
    bool is_numeric = takes_only_scalars(call);
    if (is_numeric && (is_maths(PURE, name) || (!call->count && ov_word_among(name, "min max")))) {
        return (OvLibraryCall){OV_CALL_PURE};
    }
    if (is_numeric && is_maths(ERRNO_MATHS, name)) {
        return (OvLibraryCall){OV_CALL_MATHS, OV_EFFECT_ERRNO};
    }
    if (is_numeric && is_maths(QUIET_MATHS, name)) {
        return (OvLibraryCall){OV_CALL_MATHS};
    }
    if (is_maths(WRITING_MATHS, name)) {
        return (OvLibraryCall){OV_CALL_MATHS, OV_EFFECT_WRITES, true};
    }
    if (ov_word_among(name, READING)) {
        return (OvLibraryCall){OV_CALL_PURE, OV_EFFECT_READS};
    }
    if (ov_word_among(name, ALLOCATORS)) {
        return (OvLibraryCall){OV_CALL_ALLOCATOR, OV_EFFECT_ALLOCATES,
                               !strcmp(name, "posix_memalign")};
    }
    if (ov_word_among(name, COPIERS) || (is_numeric && !strcmp(name, "swap"))) {
        bool swaps = !strcmp(name, "swap");
        return (OvLibraryCall){OV_CALL_UNKNOWN, OV_EFFECT_READS | OV_EFFECT_WRITES, !swaps, swaps};
    }
    if (ov_word_among(name, OUTPUT)) {
        return (OvLibraryCall){OV_CALL_IO, OV_EFFECT_IO | OV_EFFECT_READS};
    }
    if (ov_word_among(name, INPUT)) {
        return (OvLibraryCall){OV_CALL_IO, OV_EFFECT_IO | OV_EFFECT_READS | OV_EFFECT_WRITES, true};
    }
    if (g_str_has_prefix(name, "omp_")) {
        return (OvLibraryCall){
            OV_CALL_OPENMP,
            OV_EFFECT_OPENMP | (ov_word_among(name, THREAD_NUMBERS) ? OV_EFFECT_THREAD_NUMBER : 0)};
    }
    return UNKNOWN_CALL;
}

OvLibraryCall ov_library_call(const OvNode *call)
{
    if (call->kind == OV_NODE_NEW || call->kind == OV_NODE_DELETE) {
        return ALLOCATING_CALL;
    }
    if (call->kind == OV_NODE_CONSTRUCT) {
        return construction(call);
    }
    if (!call->symbol || !call->symbol->is_system) {
        return UNKNOWN_CALL;
    }
    const char *name = call->symbol->name;
    if (call->has_target || g_str_has_prefix(name, "operator")) {
        return method_or_operator(call, name);
    }
    return free_function(call, g_str_has_prefix(name, "__builtin_") ? name + 10 : name);
}

const OvNode *ov_call_body(const OvNode *call)
{
    if (call->kind != OV_NODE_CALL && call->kind != OV_NODE_CONSTRUCT) {
        return NULL;
    }
    const OvNode *body =
        call->symbol && !call->symbol->is_virtual ? call->symbol->definition : NULL;
    return body && (body->kind == OV_NODE_FUNCTION || body->kind == OV_NODE_LAMBDA) ? body : NULL;
}
