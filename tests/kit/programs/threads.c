/* Asks for kinds of thread that no runtime needs, and prints which it got. Each ends at once. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static char stacks[3][65536];
static int nothing(void *unused) { return 0; }

static void attempt(int number, const char *name, int flags) {
    if (clone(nothing, stacks[number] + sizeof *stacks, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FS | flags, 0) > 0)
        fprintf(stderr, "%s ", name);
}

int main(void) {
    attempt(0, "ordinary", CLONE_FILES);
    attempt(1, "suspending", CLONE_FILES | CLONE_VFORK);
    attempt(2, "own-descriptors", 0);
    return 3;
}
