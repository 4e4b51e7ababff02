struct Ray { vec2 origin; vec2 direction; };

int which(float value) { return 0; }
int which(int value) { return 1; }
int which(uint value) { return 2; }
int which(bool value) { return 3; }
int which(vec2 value) { return 4; }
int which(ivec2 value) { return 5; }
int which(uvec2 value) { return 6; }
int which(bvec2 value) { return 7; }
int which(vec4 value) { return 8; }
int which(mat2 value) { return 9; }
int which(float[4] value) { return 10; }
int which(Ray value) { return 11; }

float root(float x) { return sqrt(x); }
