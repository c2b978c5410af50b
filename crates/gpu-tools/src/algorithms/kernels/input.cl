// Reads an algorithm's input: a buffer, or expressions over buffers, fused into the kernel.

#include "common.cl"

#ifdef TAG
// A T, whose bits are a BITS, with a flag or an index. It is a vector because rusticl 22
// miscompiles copies of small structs.
typedef JOIN(TAG, 2) Tagged;
INLINE Tagged tagged(T value, TAG tag) { return (Tagged)(JOIN(as_, BITS)(value), tag); }
INLINE T value_of(Tagged both) { return JOIN(as_, T)((BITS)both.s0); }
INLINE TAG tag_of(Tagged both) { return both.s1; }
typedef Tagged Item;
#else
typedef T Item;
#endif

// The program starts with `expressions.cl`, which the host generates. It defines:
//   ITEM(i, AT)                        element i, given that AT(buffer) is that buffer's element i
//   PARAMETERS(BUFFER, TABLE, SCALAR)  calls one of the three with each argument's type and name
//   operator_apply, operator_identity  the operator of a reduction or a scan

#define POINTER_PARAMETER(Type, name) , global const void* name
#define SCALAR_PARAMETER(Type, name) , Type name
#define POINTER_FIELD(Type, name) global const Type* name;
#define SCALAR_FIELD(Type, name) Type name;
#define NAME(Type, name) , name
#define NOTHING(Type, name)

// A kernel's parameters start with INPUT_PARAMETERS, which `Input input = INPUT;` gathers.
#define INPUT_PARAMETERS \
    ulong len PARAMETERS(POINTER_PARAMETER, POINTER_PARAMETER, SCALAR_PARAMETER)
#define INPUT {len PARAMETERS(NAME, NAME, NAME)}
typedef struct {
    ulong len;
    PARAMETERS(POINTER_FIELD, POINTER_FIELD, SCALAR_FIELD)
} Input;

INLINE Item item_at(const Input* input, ulong i) {
#define IN_MEMORY(name) input->name[i]
    return ITEM(i, IN_MEMORY);
}

// Reads the pack that starts at `i`. Unless it is known to be `whole`, what lies past the end of
// the input reads as `padding`.
INLINE void load_pack(Item items[PACK], const Input* input, ulong i, bool whole, Item padding) {
    if (whole) {
#define LOAD(Type, name) Pack(Type) name = {*(global const Vector(Type)*)(input->name + i)};
#define IN_PACK(name) name.at[k]
        PARAMETERS(LOAD, NOTHING, NOTHING)
        EACH(k, PACK) items[k] = ITEM(i + k, IN_PACK);
    } else {
        // Reading unconditionally lets the loads overlap. `?:` on chars would crash llvmpipe.
        EACH(k, PACK) items[k] = item_at(input, min(i + k, input->len - 1));
        EACH(k, PACK) if (i + k >= input->len) items[k] = padding;
    }
}
