// Structs carry `half` and `double` values to devices that have neither type.
typedef struct { ushort bits[8]; } Halves;
typedef struct { ulong bits[4]; } Doubles;

#define STORE(name, Type) kernel void name(global Type* y, Type value) { *y = value; }

STORE(store_uint, uint)
STORE(store_float, float)
STORE(store_longs, long16)
STORE(store_ulongs, ulong2)
STORE(store_floats, float16)
STORE(store_halves, Halves)
STORE(store_doubles, Doubles)

kernel void ignore_items(int unused) {}
