// Runs a shader on 2x2 pixels as four coroutines, which meet at each derivative.
#include <signal.h>
#include <ucontext.h>

/// Written by tools/checks/metal for each function: shades one pixel or vertex.
extern "C" void invoke(const float *inputs, const void *const *resources, float *outputs);

namespace {

struct Lane {
    ucontext_t context;
    const float *inputs;
    float *outputs;
    bool isDone, isDiscarded;
    /// What it offers at this derivative, and what the others may read of it.
    float offered, shown;
    char stack[1 << 22];
};

Lane lanes[4];
int current;
ucontext_t scheduler;
const void *const *bound;

void run_lane() {
    invoke(lanes[current].inputs, bound, lanes[current].outputs);
    lanes[current].isDone = true;
}

/// An integer division by zero traps here, and gives any number on a GPU. The pixel stays black, to be judged as it is.
void abandon_lane(int) {
    lanes[current].isDone = true;
    setcontext(&scheduler);
}

}  // namespace

extern "C" float quad_difference(float value, int axis) {
    lanes[current].offered = value;
    swapcontext(&lanes[current].context, &scheduler);
    int bit = 1 << axis;
    return lanes[current | bit].shown - lanes[current & ~bit].shown;
}

/// The lane goes on as a helper for its neighbours' derivatives.
extern "C" void quad_discard() { lanes[current].isDiscarded = true; }

/// The lanes are top left, top right, bottom left and bottom right. Returns a bit for each that was discarded.
extern "C" int run_quad(const float *inputs, int stride, const void *const *resources, float *colours) {
    bound = resources;
    signal(SIGFPE, abandon_lane);
    for (int i = 0; i < 4; i++) {
        Lane &lane = lanes[i];
        lane.inputs = inputs + i * stride;
        lane.outputs = colours + 4 * i;
        lane.isDone = lane.isDiscarded = false;
        getcontext(&lane.context);
        lane.context.uc_stack = {.ss_sp = lane.stack, .ss_flags = 0, .ss_size = sizeof lane.stack};
        lane.context.uc_link = &scheduler;
        makecontext(&lane.context, run_lane, 0);
    }
    for (bool isRunning = true; isRunning;) {
        isRunning = false;
        for (current = 0; current < 4; current++) {
            if (!lanes[current].isDone) swapcontext(&scheduler, &lanes[current].context);
            isRunning |= !lanes[current].isDone;
        }
        for (Lane &lane : lanes) lane.shown = lane.offered;
    }
    int discarded = 0;
    for (int i = 0; i < 4; i++) discarded |= lanes[i].isDiscarded << i;
    return discarded;
}
