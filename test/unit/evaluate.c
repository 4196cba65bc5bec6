/* The evaluator of address expressions: its forms cover every value, and keep strides. */
#include "specpar/footprint.h"
#include "support.h"
#include "unit.h"

#include <sys/param.h>

enum { MOST_NODES = 16 };

struct expression {
  uint32_t count;
  struct specpar_node nodes[MOST_NODES];
};

static uint32_t push(struct expression *e, struct specpar_node node) {
  e->nodes[e->count] = node;
  return e->count++;
}

static uint32_t leaf(struct expression *e, enum specpar_op op, int64_t value) {
  return push(e, (struct specpar_node){.op = op, .value = value});
}

static uint32_t number(struct expression *e, int64_t value) {
  return leaf(e, SPECPAR_OP_CONSTANT, value);
}

static uint32_t counter(struct expression *e) { return leaf(e, SPECPAR_OP_COUNTER, 0); }

static uint32_t apply(struct expression *e, enum specpar_op op, uint32_t a, uint32_t b) {
  return push(e, (struct specpar_node){.op = op, .a = a, .b = b});
}

static uint32_t apply_number(struct expression *e, enum specpar_op op, uint32_t a, int64_t b) {
  return apply(e, op, a, number(e, b));
}

static uint32_t inner(struct expression *e, uint32_t start, int64_t stride, uint32_t last) {
  return push(e, (struct specpar_node){SPECPAR_OP_INNER, start, number(e, stride), last, 1});
}

static struct specpar_form form_of(const struct expression *e, const void *context, int64_t trips) {
  struct specpar_form forms[MOST_NODES] = {0};
  specpar_evaluate(e->nodes, e->count, context, trips, forms);
  return forms[e->count - 1];
}

static bool covers_from(const struct specpar_form *form, unsigned term, int64_t rest) {
  if (term == form->term_count)
    return rest == 0;
  const struct specpar_term *t = &form->terms[term];
  if (term + 1 == form->term_count)
    return rest % t->stride == 0 && rest / t->stride >= 0 && rest / t->stride <= t->last;
  for (int64_t j = 0; j <= t->last; j++)
    if (covers_from(form, term + 1, rest - j * t->stride))
      return true;
  return false;
}

static bool covers(const struct specpar_form *form, int64_t iteration, int64_t value) {
  return covers_from(form, 0, value - form->base - form->step * iteration);
}

TEST(evaluate, row_of_a_matrix) {
  const int64_t context[] = {0x7f0000000000, 800};
  struct expression e = {0};
  uint32_t row = apply(&e, SPECPAR_OP_MULTIPLY, counter(&e), leaf(&e, SPECPAR_OP_INPUT, 8));
  row = apply(&e, SPECPAR_OP_ADD, row, leaf(&e, SPECPAR_OP_INPUT, 0));
  inner(&e, row, 8, number(&e, 99));
  const struct specpar_form form = form_of(&e, context, 50);
  CHECK(form.known);
  CHECK_EQ(form.base, context[0]);
  CHECK_EQ(form.step, 800);
  CHECK_EQ(form.term_count, 1);
  CHECK_EQ(form.terms[0].stride, 8);
  CHECK_EQ(form.terms[0].last, 99);
  CHECK(!form_of(&e, NULL, 50).known);
}

TEST(evaluate, overflow_is_unknown) {
  struct expression e = {0};
  apply_number(&e, SPECPAR_OP_MULTIPLY, counter(&e), (int64_t)1 << 50);
  CHECK(form_of(&e, NULL, 100).known);
  CHECK(!form_of(&e, NULL, 1 << 20).known);
  CHECK(!form_of(&e, NULL, INT64_MAX).known);
}

TEST(evaluate, divisor_that_may_be_zero_is_unknown) {
  struct expression e = {0};
  apply(&e, SPECPAR_OP_DIVIDE, number(&e, 100), counter(&e));
  CHECK(!form_of(&e, NULL, 10).known);
}

TEST(evaluate, narrow_counter_keeps_its_step_until_it_wraps) {
  struct expression e = {0};
  push(&e, (struct specpar_node){.op = SPECPAR_OP_UNSIGNED, .a = counter(&e), .value = 8});
  CHECK_EQ(form_of(&e, NULL, 256).step, 1);
  const struct specpar_form wrapped = form_of(&e, NULL, 257);
  CHECK(wrapped.known && covers(&wrapped, 255, 255) && covers(&wrapped, 256, 0));
  CHECK(!covers(&wrapped, 256, 256));
}

TEST(evaluate, clamp_keeps_its_step_until_it_bites) {
  struct expression e = {0};
  apply_number(&e, SPECPAR_OP_MIN, counter(&e), 99);
  CHECK_EQ(form_of(&e, NULL, 100).step, 1);
  const struct specpar_form clamped = form_of(&e, NULL, 200);
  CHECK(clamped.known && covers(&clamped, 150, 99) && !covers(&clamped, 150, 100));
}

/* a[i][j] for j from i to 99. */
TEST(evaluate, upper_triangle_stays_in_its_row) {
  struct expression e = {0};
  const uint32_t i = counter(&e);
  const uint32_t last =
      apply_number(&e, SPECPAR_OP_ADD, apply_number(&e, SPECPAR_OP_MULTIPLY, i, -1), 99);
  inner(&e, apply_number(&e, SPECPAR_OP_MULTIPLY, i, 808), 8, last);
  const struct specpar_form form = form_of(&e, NULL, 100);
  const struct specpar_footprint row = {&form, 8};
  CHECK(!specpar_may_conflict(row, row, 100));
}

/* The value of a node in iteration k, given those of the earlier nodes. */
static int64_t interpret(const struct specpar_node *node, const int64_t *values, int64_t k,
                         uint64_t *seed) {
  const int64_t a = values[node->a], b = values[node->b];
  switch (node->op) {
  case SPECPAR_OP_CONSTANT:
    return node->value;
  case SPECPAR_OP_COUNTER:
    return k;
  case SPECPAR_OP_INNER:
    return a + b * random_between(seed, 0, MAX(values[node->c], 0));
  case SPECPAR_OP_ADD:
    return a + b;
  case SPECPAR_OP_MULTIPLY:
    return a * b;
  case SPECPAR_OP_DIVIDE:
    return b ? a / b : 0;
  case SPECPAR_OP_FLOOR:
    return a / node->value - (a % node->value < 0);
  case SPECPAR_OP_SIGNED:
    return ((a + (1 << node->value) / 2) & ((1 << node->value) - 1)) - (1 << node->value) / 2;
  case SPECPAR_OP_UNSIGNED:
    return a & ((1 << node->value) - 1);
  case SPECPAR_OP_MIN:
    return MIN(a, b);
  case SPECPAR_OP_MAX:
    return MAX(a, b);
  default:
    return random_between(seed, MIN(a, b), MAX(a, b));
  }
}

static struct expression random_expression(uint64_t *seed) {
  struct expression e = {0};
  counter(&e);
  number(&e, random_between(seed, -6, 6));
  number(&e, random_between(seed, 1, 6));
  for (int n = 0; n < 3; n++) {
    struct specpar_node node = {.op = random_between(seed, SPECPAR_OP_INNER, SPECPAR_OP_BETWEEN)};
    node.a = random_between(seed, 0, e.count - 1);
    node.b = random_between(seed, 0, e.count - 1);
    node.c = random_between(seed, 0, e.count - 1);
    node.value = 2 + n; /* a width, a divisor, or a loop of its own */
    push(&e, node);
  }
  return e;
}

TEST(evaluate, random_forms_cover_every_value) {
  enum { ROUNDS = 50000, TRIPS = 6 };
  uint64_t seed = 1;
  int known = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const struct expression e = random_expression(&seed);
    const struct specpar_form form = form_of(&e, NULL, TRIPS);
    known += form.known;
    for (int64_t k = 0; form.known && k < TRIPS; k++) {
      int64_t values[MOST_NODES] = {0};
      for (uint32_t n = 0; n < e.count; n++)
        values[n] = interpret(&e.nodes[n], values, k, &seed);
      if (!CHECK(covers(&form, k, values[e.count - 1])))
        return;
    }
  }
  CHECK(known > ROUNDS / 2);
}
