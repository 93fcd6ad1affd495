/* A C or C++ program as a plain tree: the user's own files, with OpenMP directives attached.
 *
 * Implicit conversions and parentheses have no node; an operator's `type` shows what it computes
 * in. The standard library's arrays and iterators read as C's do: v[i] is a subscript, *it and
 * it->x go through a pointer. A template's body appears once for each instance that is called, or
 * with unknown types if none is. Types and symbols are shared by all units, so compare pointers.
 * Everything lives as long as the OvSyntax. */
#pragma once

#include "source/directive.h"
#include "source/text.h"

typedef struct OvNode OvNode;
typedef struct OvSymbol OvSymbol;
typedef struct OvType OvType;

/* A struct, class or union. One of the system's has no fields here. */
typedef struct {
    const char *name;         /* its tag, else its typedef's name, else "" */
    const OvNode *definition; /* NULL for one of the system's, or one that is never defined */
    long size;
    GPtrArray *fields;   /* OvSymbol, in order */
    GPtrArray *mentions; /* OvMention */
    bool is_union, has_bases, is_template;
    bool has_special_members; /* a constructor, destructor, operator= or virtual function */
} OvStruct;

typedef enum {
    OV_TYPE_UNKNOWN, /* depends on a template's parameter, or is none of the below */
    OV_TYPE_VOID,
    OV_TYPE_INTEGER, /* bool, char and enums too */
    OV_TYPE_REAL,
    OV_TYPE_COMPLEX,
    OV_TYPE_POINTER, /* or an iterator over contiguous memory */
    OV_TYPE_REFERENCE,
    OV_TYPE_ARRAY,
    OV_TYPE_CONTAINER, /* contiguous: std::vector, array, valarray, span or unique_ptr<T[]> */
    OV_TYPE_STRUCT,
    OV_TYPE_FUNCTION,
} OvTypeKind;

/* With typedefs resolved. */
struct OvType {
    OvTypeKind kind;
    const char *spelling;
    const char *library_name; /* "vector", "array", ... for a container; "iterator" */
    long size;                /* in bytes; OV_UNKNOWN if it has none that is fixed */
    long count;               /* an array's elements, likewise */
    const OvType *element;    /* pointed to, referred to, held or returned */
    OvStruct *record;
    bool is_const, is_volatile, is_restrict, is_unsigned;
};

/* A place where a struct's name, or a typedef's for something built from it, is written. */
typedef struct {
    OvSpan span;
    const OvNode *owner; /* the declaration, cast, sizeof or new that it is part of */
    const OvType *type;  /* what the name stands for */
    bool in_macro;
} OvMention;

typedef enum {
    OV_SYMBOL_LOCAL,
    OV_SYMBOL_PARAMETER,
    OV_SYMBOL_GLOBAL, /* static locals and static members too */
    OV_SYMBOL_FIELD,
    OV_SYMBOL_FUNCTION,
    OV_SYMBOL_OTHER,
} OvSymbolKind;

struct OvSymbol {
    OvSymbolKind kind;
    const char *name;         /* without its scope: "sqrt" for std::sqrt, "operator+" */
    const OvType *type;       /* a parameter written as an array is a pointer */
    OvStruct *owner;          /* of a field or a member function */
    const OvNode *definition; /* NULL if the user's files hold none; a LAMBDA for its operator() */
    GPtrArray *declarations;  /* OvNode, the definition among them; NULL if none */
    GPtrArray *uses;  /* OvNode: each name, member or call that refers to it; NULL if none */
    long offset;      /* of a field, in bytes */
    bool is_system;   /* declared outside the user's files, or built in */
    bool is_external; /* other units can name it */
    bool is_bit_field, is_thread_local, is_virtual, is_const_method, is_constructor;
    bool is_instance; /* of a template, whose text other instances share */
};

typedef enum {
    OV_NODE_OTHER, /* asm, throw, try, a statement expression, ...: assume the worst */

    /* Declarations have `symbol` and `type`. */
    OV_NODE_FUNCTION,    /* parameters as VARIABLE; a constructor's INITIALIZER items; the BLOCK */
    OV_NODE_VARIABLE,    /* also a field. The initial value or NULL; then its array sizes */
    OV_NODE_INITIALIZER, /* the value of the field `symbol`; for a base class that is NULL */
    OV_NODE_STRUCT,      /* its members. No symbol */
    OV_NODE_TYPEDEF,     /* no symbol */

    /* Statements. An expression is a statement as it is; its span leaves out the semicolon. */
    OV_NODE_BLOCK, /* also a lone semicolon */
    OV_NODE_DECLARATIONS,
    OV_NODE_FOR,       /* the four OV_LOOP_ slots, as for the next three; an empty one is NULL */
    OV_NODE_RANGE_FOR, /* START is the VARIABLE, TEST the range */
    OV_NODE_WHILE,
    OV_NODE_DO,
    OV_NODE_IF, /* test, then, and else or NULL */
    OV_NODE_SWITCH,
    OV_NODE_LABEL, /* or a case; the statement is its last child */
    OV_NODE_BREAK,
    OV_NODE_CONTINUE,
    OV_NODE_GOTO,
    OV_NODE_RETURN,

    /* Expressions have `type`, which is never a reference. */
    OV_NODE_INTEGER, /* a literal, an enumerator, or sizeof with what is inside it: `integer` */
    OV_NODE_REAL,    /* `real` */
    OV_NODE_STRING,
    OV_NODE_NULL,        /* nullptr or __null */
    OV_NODE_NAME,        /* `symbol` */
    OV_NODE_THIS,        /* implicit ones too, with an empty span */
    OV_NODE_MEMBER,      /* `symbol` of the child; through -> if that is a pointer or an array */
    OV_NODE_SUBSCRIPT,   /* array, index */
    OV_NODE_UNARY,       /* `op` */
    OV_NODE_BINARY,      /* `op` */
    OV_NODE_ASSIGN,      /* `op` is NONE for =, ADD for +=, ...; also a struct's implicit = */
    OV_NODE_CONDITIONAL, /* test, then, else */
    OV_NODE_CAST,        /* a written one */
    OV_NODE_CALL,        /* arguments, after the object or the callee if `has_target` */
    OV_NODE_CONSTRUCT,   /* `symbol` is the constructor. A trivial copy has no node */
    OV_NODE_LIST,        /* { ... } */
    OV_NODE_NEW,         /* the size of an array, and initial values */
    OV_NODE_DELETE,
    OV_NODE_LAMBDA, /* what it captures, by value or not; parameters as VARIABLE; the BLOCK */
} OvNodeKind;

enum {
    OV_LOOP_START,
    OV_LOOP_TEST,
    OV_LOOP_STEP,
    OV_LOOP_BODY
};

/* clang-format off */
typedef enum {
    OV_OP_NONE,
    OV_OP_ADD, OV_OP_SUBTRACT, OV_OP_MULTIPLY, OV_OP_DIVIDE, OV_OP_REMAINDER,
    OV_OP_SHIFT_LEFT, OV_OP_SHIFT_RIGHT, OV_OP_BIT_AND, OV_OP_BIT_OR, OV_OP_BIT_XOR,
    OV_OP_LESS, OV_OP_GREATER, OV_OP_AT_MOST, OV_OP_AT_LEAST, OV_OP_EQUAL, OV_OP_UNEQUAL,
    OV_OP_AND, OV_OP_OR, OV_OP_COMMA,
    OV_OP_NEGATE, OV_OP_PLUS, OV_OP_NOT, OV_OP_BIT_NOT, OV_OP_ADDRESS, OV_OP_DEREFERENCE,
    OV_OP_PRE_INCREMENT, OV_OP_PRE_DECREMENT, OV_OP_POST_INCREMENT, OV_OP_POST_DECREMENT,
} OvOperator;
/* clang-format on */

/* A directive where it stands in one function. */
typedef struct OvConstruct {
    const OvDirective *directive;
    const OvNode
        *statement;      /* that it governs; NULL for one that stands alone, as a barrier does */
    const OvNode *block; /* the node whose child follows it, or whose end does */
    const struct OvConstruct *next; /* the next inner one on the same statement */
} OvConstruct;

struct OvNode {
    OvNodeKind kind : 8;
    OvOperator op : 8;
    bool in_parentheses : 1; /* which `span` leaves out */
    bool has_target : 1; /* of a call: child 0 is the object, or with no `symbol` what is called */
    bool is_sizeof : 1;  /* or alignof; its children are not evaluated */
    /* It comes out of a macro, its arguments too, and `span` covers the whole use of that macro. An
     * expression around a macro, as `N * i`, is not in it. */
    bool in_macro : 1;
    guint count;
    guint index; /* among its parent's children */
    OvNode **children;
    OvNode *parent;
    OvSpan span;
    const OvType *type;
    OvSymbol *symbol;
    union {
        long integer;
        double real;
        guint name_offset; /* of a declaration's name */
    };
    const OvConstruct *construct; /* the outermost directive that governs this statement */
};

/* A function with a body, or a member function; lambdas are part of what holds them. */
typedef struct {
    const OvNode *node;
    const char *name;      /* as the profile has it: "Grid::step" */
    GPtrArray *constructs; /* OvConstruct, in order */
    bool is_broken;        /* it has an error, or depends on one, so parts may be missing */
} OvSourceFunction;

/* A missing header or a parse error. */
typedef struct {
    char *file;
    long line;
    char *message;
    bool is_missing_header;
} OvParseProblem;

typedef struct {
    GPtrArray *files;          /* OvFile: the sources, and the headers that are not the system's */
    GPtrArray *declarations;   /* OvNode without a parent, from all namespaces, each once */
    GPtrArray *functions;      /* OvSourceFunction */
    GPtrArray *structs;        /* OvStruct with a definition */
    GPtrArray *directives;     /* OvDirective that are active, those outside functions too */
    GPtrArray *thread_private; /* the threadprivate ones among them */
    GPtrArray *problems;       /* OvParseProblem. With any, nothing may be patched */
    GPtrArray *fortran_files;  /* OvFile: only their text is known */
    bool has_main;
    bool has_fortran; /* which is not read, and may call or share anything external */
    struct OvSyntaxMemory *memory;
} OvSyntax;

void ov_syntax_free(OvSyntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvSyntax, ov_syntax_free)

long ov_node_line(const OvNode *node);
bool ov_node_is_loop(const OvNode *node);

/* Whether `node` is `ancestor` or inside it. */
bool ov_node_within(const OvNode *node, const OvNode *ancestor);

/* The nearest node of this kind above `node`, or NULL. */
const OvNode *ov_node_enclosing(const OvNode *node, OvNodeKind kind);

/* The node after `node` in a walk through `root`, parents first; NULL at the end. */
const OvNode *ov_node_next(const OvNode *node, const OvNode *root);

/* The same, passing over what is inside `node`. */
const OvNode *ov_node_after(const OvNode *node, const OvNode *root);

#define OV_EACH_NODE(node, root)                                                                   \
    for (const OvNode *node = (root); node; node = ov_node_next(node, root))

/* Whether two expressions have the same shape, symbols and values. Either may be NULL. */
bool ov_nodes_equal(const OvNode *a, const OvNode *b);

/* The value of integer arithmetic on literals and constant variables. */
bool ov_node_constant(const OvNode *node, long *value);

/* The directive on this very statement that has `word` in its name, or NULL. */
const OvDirective *ov_node_directive(const OvNode *statement, const char *word);

/* A statement's span with its closing semicolon. */
OvSpan ov_statement_span(const OvNode *statement);

/* What a reference refers to; any other type itself. */
const OvType *ov_type_referred(const OvType *type);

/* By a directive or by its declaration. */
bool ov_is_threadprivate(const OvSyntax *syntax, const OvSymbol *variable);
