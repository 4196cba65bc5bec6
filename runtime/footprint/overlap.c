/* Decides whether two strided footprints meet. The difference of their addresses is a bounded
 * linear Diophantine problem, searched from the largest stride down. Strides that nest, as an
 * array's do, leave a candidate or two at each level; a search that runs long answers "yes". */
#include "specpar/footprint.h"

typedef __int128 wide;

enum { MAX_UNKNOWNS = 2 * SPECPAR_MAX_TERMS + 2, SEARCH_STEPS = 512 };

/* Is there a sum of stride * x, each x from 0 to its `last`, between low and high? */
struct problem {
  wide low, high;
  unsigned count;
  int steps_left;
  struct unknown {
    wide stride, last; /* Strides are positive and in ascending order. */
    wide reach;        /* the largest sum of this unknown and the smaller ones */
    int64_t divisor;   /* the greatest common divisor of their strides */
  } unknowns[MAX_UNKNOWNS];
};

static void add_unknown(struct problem *p, wide stride, wide last) {
  if (!stride || last <= 0)
    return;
  if (stride < 0) {
    p->low -= stride * last;
    p->high -= stride * last;
    stride = -stride;
  }
  unsigned at = p->count++;
  for (; at && p->unknowns[at - 1].stride > stride; at--)
    p->unknowns[at] = p->unknowns[at - 1];
  p->unknowns[at] = (struct unknown){.stride = stride, .last = last};
}

/* Starts the problem "a's address minus b's makes them touch", without the parallel loop's terms.
 */
static struct problem difference(struct specpar_footprint a, struct specpar_footprint b) {
  wide gap = (wide)b.address->base - a.address->base;
  struct problem p = {.low = gap - (a.size - 1), .high = gap + (b.size - 1)};
  for (unsigned t = 0; t < a.address->term_count; t++)
    add_unknown(&p, a.address->terms[t].stride, a.address->terms[t].last);
  for (unsigned t = 0; t < b.address->term_count; t++)
    add_unknown(&p, -b.address->terms[t].stride, b.address->terms[t].last);
  return p;
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

/* Two unknowns whose sums leave no gap in the smaller stride are one unknown. */
static void merge_unknowns(struct problem *p) {
  unsigned kept = 0;
  for (unsigned u = 0; u < p->count; u++) {
    struct unknown next = p->unknowns[u], *top = kept ? &p->unknowns[kept - 1] : NULL;
    if (top && next.stride % top->stride == 0 && next.stride / top->stride <= top->last + 1) {
      top->last += next.stride / top->stride * next.last;
      top->reach += next.stride * next.last;
    } else {
      next.reach = next.stride * next.last + (top ? top->reach : 0);
      next.divisor = gcd((int64_t)next.stride, top ? top->divisor : 0);
      p->unknowns[kept++] = next;
    }
  }
  p->count = kept;
}

static bool search(struct problem *p, unsigned count, wide low, wide high) {
  if (high < 0 || !count)
    return low <= 0 && high >= 0;
  const struct unknown *u = &p->unknowns[count - 1];
  if (low > u->reach || high / u->divisor * u->divisor < low)
    return false;
  wide missing = low - (u->reach - u->stride * u->last);
  wide x = missing > 0 ? (missing + u->stride - 1) / u->stride : 0;
  for (; x <= u->last && x * u->stride <= high; x++)
    if (--p->steps_left < 0 || search(p, count - 1, low - x * u->stride, high - x * u->stride))
      return true;
  return false;
}

static bool solvable(struct problem *p) {
  wide reach = 0;
  for (unsigned u = 0; u < p->count; u++)
    reach += p->unknowns[u].stride * p->unknowns[u].last;
  if (p->high < 0 || p->low > reach)
    return false;
  merge_unknowns(p);
  p->steps_left = SEARCH_STEPS;
  return search(p, p->count, p->low, p->high);
}

bool specpar_may_overlap(struct specpar_footprint a, struct specpar_footprint b, int64_t trips) {
  if (!a.address->known || !b.address->known)
    return true;
  struct problem p = difference(a, b);
  add_unknown(&p, a.address->step, trips - 1);
  add_unknown(&p, -b.address->step, trips - 1);
  return solvable(&p);
}

/* `late` runs in iteration k + 1 + d, and `early` in iteration k. */
static struct problem following(struct specpar_footprint late, struct specpar_footprint early,
                                int64_t trips) {
  struct problem p = difference(late, early);
  p.low -= late.address->step;
  p.high -= late.address->step;
  add_unknown(&p, late.address->step, trips - 2);
  add_unknown(&p, (wide)late.address->step - early.address->step, trips - 2);
  return p;
}

static bool may_follow(struct specpar_footprint late, struct specpar_footprint early,
                       int64_t trips) {
  struct problem p = following(late, early, trips);
  return solvable(&p);
}

bool specpar_may_conflict(struct specpar_footprint a, struct specpar_footprint b, int64_t trips) {
  if (!a.address->known || !b.address->known)
    return true;
  return trips > 1 && specpar_may_overlap(a, b, trips) &&
         (may_follow(a, b, trips) || may_follow(b, a, trips));
}

/* Takes the inner loop's own counter out of the form, and returns its stride. */
static int64_t take_stride(struct specpar_form *form, uint32_t loop) {
  for (unsigned t = 0; t < form->term_count; t++) {
    const struct specpar_term term = form->terms[t];
    if (term.loop == 2 * loop) {
      form->terms[t] = form->terms[--form->term_count];
      return term.stride;
    }
  }
  return 0;
}

/* `late` is at inner iteration j, and `early` at j + lag + 1 + e. Outside the loop, j is 0. */
static bool may_overtake(struct specpar_footprint late, enum specpar_place late_place,
                         struct specpar_footprint early, struct specpar_wavefront wavefront,
                         int64_t lag) {
  struct specpar_form late_form = *late.address, early_form = *early.address;
  const wide late_stride =
      late_place == SPECPAR_INSIDE ? take_stride(&late_form, wavefront.loop) : 0;
  const wide early_stride = take_stride(&early_form, wavefront.loop);
  late.address = &late_form;
  early.address = &early_form;
  struct problem p = following(late, early, wavefront.trips);
  p.low += early_stride * (lag + 1);
  p.high += early_stride * (lag + 1);
  add_unknown(&p, -early_stride, wavefront.last - lag - 1);
  if (late_place == SPECPAR_INSIDE)
    add_unknown(&p, late_stride - early_stride, wavefront.last);
  return lag < wavefront.last && solvable(&p);
}

static int64_t lag_behind(struct specpar_footprint late, enum specpar_place late_place,
                          struct specpar_footprint early, enum specpar_place early_place,
                          struct specpar_wavefront wavefront) {
  int64_t lag = 0;
  if (early_place == SPECPAR_BEFORE || !may_follow(late, early, wavefront.trips))
    return 0;
  while (lag <= SPECPAR_MAX_LAG &&
         (early_place == SPECPAR_AFTER || may_overtake(late, late_place, early, wavefront, lag)))
    lag++;
  return lag;
}

int64_t specpar_lag(struct specpar_footprint a, enum specpar_place a_place,
                    struct specpar_footprint b, enum specpar_place b_place,
                    struct specpar_wavefront wavefront) {
  if (!a.address->known || !b.address->known)
    return SPECPAR_MAX_LAG + 1;
  int64_t one = lag_behind(a, a_place, b, b_place, wavefront);
  int64_t other = lag_behind(b, b_place, a, a_place, wavefront);
  return one > other ? one : other;
}
