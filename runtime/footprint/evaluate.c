/* Evaluates address expressions over sets of numbers. Each form covers every value that its
 * expression can take; one that would leave the range of a 64-bit address becomes unknown. */
#include "specpar/footprint.h"

#include <string.h>

typedef struct specpar_form form;
typedef __int128 wide;

/* Keeps a sum of a few products of two such numbers inside 128 bits. */
static const wide MAGNITUDE_LIMIT = (wide)1 << 61;
static const form UNKNOWN = {.known = false};

struct bounds {
  wide low, high;
};

static wide least(wide a, wide b) { return a < b ? a : b; }
static wide greatest(wide a, wide b) { return a > b ? a : b; }
static bool fits(wide value) { return value > -MAGNITUDE_LIMIT && value < MAGNITUDE_LIMIT; }

static struct bounds bounds_of(const form *f, int64_t trips) {
  wide reach = (wide)f->step * (trips - 1);
  struct bounds b = {f->base + least(reach, 0), f->base + greatest(reach, 0)};
  for (unsigned t = 0; t < f->term_count; t++) {
    reach = (wide)f->terms[t].stride * f->terms[t].last;
    b.low += least(reach, 0);
    b.high += greatest(reach, 0);
  }
  return b;
}

int64_t specpar_lowest(const form *f, int64_t trips) { return (int64_t)bounds_of(f, trips).low; }
int64_t specpar_highest(const form *f, int64_t trips) { return (int64_t)bounds_of(f, trips).high; }

static bool is_constant(const form *f) { return f->known && !f->step && !f->term_count; }

static form constant(wide value) {
  return fits(value) ? (form){.known = true, .base = (int64_t)value} : UNKNOWN;
}

static form with_term(form f, wide stride, wide last, uint32_t loop) {
  if (!f.known || !stride || last <= 0)
    return f;
  for (unsigned t = 0; loop && t < f.term_count; t++) {
    if (f.terms[t].loop == loop) {
      stride += f.terms[t].stride;
      last = greatest(last, f.terms[t].last);
      f.terms[t] = f.terms[--f.term_count];
      return with_term(f, stride, last, loop);
    }
  }
  if (!fits(stride) || !fits(last) || f.term_count == SPECPAR_MAX_TERMS)
    return UNKNOWN;
  f.terms[f.term_count++] = (struct specpar_term){(int64_t)stride, (int64_t)last, loop};
  return f;
}

static form interval(wide low, wide high) { return with_term(constant(low), 1, high - low, 0); }

/* a + b * factor */
static form add_scaled(const form *a, const form *b, int64_t factor) {
  wide base = a->base + (wide)b->base * factor, step = a->step + (wide)b->step * factor;
  if (!a->known || !b->known || !fits(base) || !fits(step))
    return UNKNOWN;
  form sum = *a;
  sum.base = (int64_t)base;
  sum.step = (int64_t)step;
  for (unsigned t = 0; t < b->term_count; t++)
    sum = with_term(sum, (wide)b->terms[t].stride * factor, b->terms[t].last, b->terms[t].loop);
  return sum;
}

static form multiply(const form *a, const form *b, int64_t trips) {
  const form zero = constant(0);
  if (is_constant(a))
    return add_scaled(&zero, b, a->base);
  if (is_constant(b))
    return add_scaled(&zero, a, b->base);
  struct bounds x = bounds_of(a, trips), y = bounds_of(b, trips);
  wide p = x.low * y.low, q = x.low * y.high, r = x.high * y.low, s = x.high * y.high;
  return interval(least(least(p, q), least(r, s)), greatest(greatest(p, q), greatest(r, s)));
}

static form divide(const form *a, const form *b, int64_t trips) {
  struct bounds x = bounds_of(a, trips), y = bounds_of(b, trips);
  if (y.low <= 0)
    return UNKNOWN;
  return interval(least(x.low / y.low, x.low / y.high), greatest(x.high / y.low, x.high / y.high));
}

static wide floor_of(wide value, int64_t divisor) {
  return (value - (value < 0 ? divisor - 1 : 0)) / divisor;
}

/* Fortran divides a stride in bytes by the size of an element, which leaves the form affine. */
static form floor_divide(const form *f, int64_t divisor, int64_t trips) {
  form quotient = *f;
  bool exact = f->step % divisor == 0;
  quotient.base = (int64_t)floor_of(f->base, divisor);
  quotient.step /= divisor;
  for (unsigned t = 0; t < f->term_count; t++) {
    exact = exact && f->terms[t].stride % divisor == 0;
    quotient.terms[t].stride /= divisor;
  }
  struct bounds b = bounds_of(f, trips);
  return exact ? quotient : interval(floor_of(b.low, divisor), floor_of(b.high, divisor));
}

static form wrap(const form *f, int64_t bits, bool is_signed, int64_t trips) {
  wide modulus = (wide)1 << bits, floor = is_signed ? -modulus / 2 : 0;
  if (f->known) {
    struct bounds b = bounds_of(f, trips);
    wide shift = floor + ((b.low - floor) & (modulus - 1)) - b.low;
    if (b.high + shift < floor + modulus) {
      form offset = constant(shift);
      return add_scaled(f, &offset, 1);
    }
  }
  return interval(floor, floor + modulus - 1);
}

static form extreme(const form *a, const form *b, bool want_max, int64_t trips) {
  form difference = add_scaled(a, b, -1);
  struct bounds d = bounds_of(&difference, trips), x = bounds_of(a, trips), y = bounds_of(b, trips);
  if (difference.known && (d.low >= 0 || d.high <= 0))
    return (d.low >= 0) == want_max ? *a : *b;
  return want_max ? interval(greatest(x.low, y.low), greatest(x.high, y.high))
                  : interval(least(x.low, y.low), least(x.high, y.high));
}

static form between(const form *a, const form *b, int64_t trips) {
  form difference = add_scaled(b, a, -1);
  if (is_constant(&difference))
    return with_term(*a, difference.base < 0 ? -1 : 1, greatest(difference.base, -difference.base),
                     0);
  struct bounds x = bounds_of(a, trips), y = bounds_of(b, trips);
  return interval(least(x.low, y.low), greatest(x.high, y.high));
}

static wide width_of(const form *f, int64_t trips) {
  struct bounds b = bounds_of(f, trips);
  return b.high - b.low;
}

/* A triangular inner loop is covered by a rectangle, which can be laid against its first iteration
 * or against its last. The tighter one follows the edge that is straight. */
static form inner_loop(const form *start, const form *stride, const form *last, uint32_t loop,
                       int64_t trips) {
  wide most = bounds_of(last, trips).high;
  if (!is_constant(stride)) {
    form counter = with_term(constant(0), 1, most, 2 * loop);
    form offset = multiply(stride, &counter, trips);
    return add_scaled(start, &offset, 1);
  }
  form forward = with_term(*start, stride->base, most, 2 * loop);
  form backward =
      with_term(add_scaled(start, last, stride->base), -stride->base, most, 2 * loop + 1);
  bool tighter = backward.known && width_of(&backward, trips) < width_of(&forward, trips);
  return tighter && most > 0 ? backward : forward;
}

static form input(const char *context, int64_t offset) {
  int64_t value = 0;
  if (!context)
    return UNKNOWN;
  memcpy(&value, context + offset, sizeof value);
  return constant(value);
}

static form evaluate(const struct specpar_node *node, const form *forms, const char *context,
                     int64_t trips) {
  const form *a = &forms[node->a], *b = &forms[node->b], *c = &forms[node->c];
  switch (node->op) {
  case SPECPAR_OP_CONSTANT:
    return constant(node->value);
  case SPECPAR_OP_INPUT:
    return input(context, node->value);
  case SPECPAR_OP_COUNTER:
    return (form){.known = true, .step = 1};
  case SPECPAR_OP_FLOOR:
    return a->known ? floor_divide(a, node->value, trips) : UNKNOWN;
  case SPECPAR_OP_SIGNED:
  case SPECPAR_OP_UNSIGNED:
    /* Without inputs, "any number of this width" would pass for knowledge. */
    return a->known || context ? wrap(a, node->value, node->op == SPECPAR_OP_SIGNED, trips)
                               : UNKNOWN;
  default:
    break;
  }
  if (!a->known || !b->known)
    return UNKNOWN;
  switch (node->op) {
  case SPECPAR_OP_INNER:
    return c->known ? inner_loop(a, b, c, (uint32_t)node->value, trips) : UNKNOWN;
  case SPECPAR_OP_ADD:
    return add_scaled(a, b, 1);
  case SPECPAR_OP_MULTIPLY:
    return multiply(a, b, trips);
  case SPECPAR_OP_DIVIDE:
    return divide(a, b, trips);
  case SPECPAR_OP_BETWEEN:
    return between(a, b, trips);
  default:
    return extreme(a, b, node->op == SPECPAR_OP_MAX, trips);
  }
}

void specpar_evaluate(const struct specpar_node *nodes, size_t count, const char *context,
                      int64_t trips, form *forms) {
  for (size_t n = 0; n < count; n++) {
    form f = fits(trips) ? evaluate(&nodes[n], forms, context, trips) : UNKNOWN;
    struct bounds b = bounds_of(&f, trips);
    forms[n] = f.known && fits(b.low) && fits(b.high) ? f : UNKNOWN;
  }
}
