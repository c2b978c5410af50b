// This is a program of its own, since a macro that names the global size keeps `items` from splitting.

// An id outside the launch increments the element after the last.
kernel void visit(global uchar* x, ulong offset, ulong width, ulong height, ulong len) {
    ulong i = get_global_id(0) - offset + width * (get_global_id(1) + height * get_global_id(2));
    x[min(i, len)] += 1;
}
