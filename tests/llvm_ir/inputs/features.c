// What Csmith's programs lack.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

struct large { long parts[5]; };

static jmp_buf resume;
static _Atomic int counter;
volatile int three = 3;
int started;

__attribute__((constructor)) static void start(void) { started = 7; }
int one(void) { return 1; }
int also_one(void) __attribute__((alias("one")));
int old_style();

__attribute__((noinline)) struct large bump(struct large value) {
    value.parts[1]++;
    return value;
}

__attribute__((noinline)) double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--) total += va_arg(list, double);
    va_end(list);
    return total;
}

__attribute__((noinline)) int accumulate(int *to, const int *from, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += to[i] += from[i];
    return total;
}

__attribute__((noinline)) const char *name(int number) {
    switch (number) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    }
    return "many";
}

int main(void) {
    int count = 11 * three, values[count], expected = 2;
    for (int i = 0; i < count; i++) values[i] = i;
    atomic_fetch_add(&counter, 2);
    atomic_compare_exchange_strong(&counter, &expected, 5);
    __asm__ volatile("" : "+m"(values[0]) : : "memory");
    if (!setjmp(resume)) longjmp(resume, 1);
    struct large large = {{1, 2}};
    printf("%d %d %d %s\n", started + also_one(), counter, old_style(4), name(three));
    printf("%ld %d\n", bump(large).parts[1], accumulate(values, values + 1, count - 1));
    printf("%f %Lf %d\n", sum(2, 0.1f, sqrt(three)), 1.1L * three, (int)(((__int128)count << 70) % 1009));
}

int old_style(value) int value; { return value; }
