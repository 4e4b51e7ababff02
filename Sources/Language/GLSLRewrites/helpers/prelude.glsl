// This is read before each file of helpers. They are plain GLSL, and the preprocessor is their only template notation.
//
// - A helper's name begins with an underscore, which its library replaces.
// - A helper may use only those before it.
// - A `///` comment goes with its helper into an author's file.
// - A file is read once for each of some types, with these macros:
//
//   always       T, I, U and B: floats, ints, uints and bools with SIZE components
//   samplers     S, in which T is a position; CUBE, for a cube
//   matrices     M, with COLUMNS columns of type T; ROW; TRANSPOSED

#define BITS floatBitsToInt
#define FLOAT intBitsToFloat
#if SIZE == 1
#define LESS(a, b) ((a) < (b))
#define EQUAL(a, b) ((a) == (b))
#else
#define LESS(a, b) lessThan(a, b)
#define EQUAL(a, b) equal(a, b)
#endif

// f(0, x), f(1, x) and so on: for each component, or for each column.
#define PASTE(a, b) a##b
#define NUMBERED(name, n) PASTE(name, n)
#define EACH2(f, x) f(0, x), f(1, x)
#define EACH3(f, x) EACH2(f, x), f(2, x)
#define EACH4(f, x) EACH3(f, x), f(3, x)
#define EACH(f, x) NUMBERED(EACH, SIZE)(f, x)
#define EACH_COLUMN(f) NUMBERED(EACH, COLUMNS)(f, a)
