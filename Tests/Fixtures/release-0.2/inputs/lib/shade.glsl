#define SHADE 0.5
