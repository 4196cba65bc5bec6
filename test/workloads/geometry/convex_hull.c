/* Convex hull of points in a disc, by randomised incremental insertion. A table by angle leads to
 * the hull edge that faces a point. Nearly every point lies behind that edge and changes nothing;
 * the rare one outside replaces the vertices that it hides, which later points nearby read. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { RADIUS = 1 << 30, QUADRANT = 256, SECTORS = 4 * QUADRANT };

/* Coordinates are odd, so no point lies on an axis, and below RADIUS, so turn() is exact. */
typedef struct {
    int32_t x, y;
} Point;

static uint64_t splitmix(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

static void *xmalloc(size_t size)
{
    void *p = malloc(size);
    if (!p) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return p;
}

static uint64_t hash_bytes(uint64_t h, const void *data, size_t size)
{
    const unsigned char *p = data;
    for (size_t i = 0; i < size; i++)
        h = (h ^ p[i]) * 0x100000001b3u;
    return h;
}

static Point sample_disc(uint64_t *state)
{
    for (;;) {
        uint64_t bits = splitmix(state);
        int64_t x = (int64_t)(bits >> 33 | 1) - RADIUS;
        int64_t y = (int64_t)((bits & INT32_MAX) | 1) - RADIUS;
        if (x * x + y * y < (int64_t)RADIUS * RADIUS)
            return (Point){(int32_t)x, (int32_t)y};
    }
}

/* Positive if c lies to the left of the line from a to b. */
static int64_t turn(Point a, Point b, Point c)
{
    return ((int64_t)b.x - a.x) * ((int64_t)c.y - a.y) -
           ((int64_t)b.y - a.y) * ((int64_t)c.x - a.x);
}

/* Sectors are numbered anticlockwise around the origin. */
static int sector(Point p)
{
    int64_t x = p.x < 0 ? -p.x : p.x, y = p.y < 0 ? -p.y : p.y;
    int odd = (p.x < 0) != (p.y < 0), quadrant = 2 * (p.y < 0) + odd;
    return quadrant * QUADRANT + (int)((odd ? x : y) * QUADRANT / (x + y));
}

/* Makes a -> b a hull edge. entry[s] is the vertex whose edge enters sector s. */
static void join(const Point *points, int *next, int *previous, int *entry, int a, int b)
{
    next[a] = b;
    previous[b] = a;
    for (int s = sector(points[a]), last = sector(points[b]); s != last;) {
        s = (s + 1) % SECTORS;
        entry[s] = a;
    }
}

/* Adds points 3 to n - 1 to the hull of the first three, which surround the origin. */
void insert_points(const Point *points, int n, int *next, int *previous, int *entry)
{
    for (int i = 3; i < n; i++) {
        Point p = points[i];
        int from = entry[sector(p)], to = next[from];
        while (turn((Point){0, 0}, points[to], p) > 0) {
            from = to;
            to = next[to];
        }
        if (turn(points[from], points[to], p) >= 0)
            continue;
        while (turn(points[previous[from]], points[from], p) <= 0)
            from = previous[from];
        while (turn(points[to], points[next[to]], p) <= 0)
            to = next[to];
        join(points, next, previous, entry, from, i);
        join(points, next, previous, entry, i, to);
    }
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? atof(argv[1]) : 1.0;
    if (!(scale > 0 && scale <= 100)) {
        fprintf(stderr, "usage: %s [0 < scale <= 100]\n", argv[0]);
        return 2;
    }
    int n = 3 + (int)(18000000 * scale), entry[SECTORS] = {0};
    Point *points = xmalloc(n * sizeof *points);
    int *next = xmalloc(n * sizeof *next), *previous = xmalloc(n * sizeof *previous);
    uint64_t seed = 1972, h = 0;

    points[0] = (Point){3, 1};
    points[1] = (Point){-3, 1};
    points[2] = (Point){1, -3};
    for (int i = 3; i < n; i++)
        points[i] = sample_disc(&seed);
    for (int i = 0; i < 3; i++)
        join(points, next, previous, entry, i, (i + 1) % 3);

    insert_points(points, n, next, previous, entry);

    int vertices = 0, v = entry[0];
    do {
        h = hash_bytes(h, &points[v], sizeof *points);
        h = hash_bytes(h, &previous[v], sizeof *previous);
        vertices++;
        v = next[v];
    } while (v != entry[0]);
    printf("points %d vertices %d hash %016" PRIx64 "\n", n, vertices, h);
    free(previous);
    free(next);
    free(points);
    return 0;
}
