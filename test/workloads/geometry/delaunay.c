/* Delaunay triangulation of points in a square and three far corners, by randomised incremental
 * insertion. Each point jumps to a triangle of an earlier point nearby, walks to the triangle that
 * holds it (Mucke, Saias and Zhu), splits that in three and flips edges (Lawson). Point i owns
 * triangles 2i + 1 and 2i + 2, so insertions depend on each other only where they are close. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Points have BITS-bit coordinates and the corners lie at FAR, so both predicates are exact. */
enum { BITS = 24, FAR = 1 << 28, STACK_SIZE = 64, NONE = -1 };

typedef struct {
    int32_t x, y;
} Point;

/* Vertices run anticlockwise. neighbour[k] lies across the edge opposite vertex[k]. */
typedef struct {
    int vertex[3], neighbour[3];
} Triangle;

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

/* Positive if c lies to the left of the line from a to b. */
static int64_t turn(Point a, Point b, Point c)
{
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

static int64_t distance2(Point a, Point b)
{
    return (int64_t)(a.x - b.x) * (a.x - b.x) + (int64_t)(a.y - b.y) * (a.y - b.y);
}

static int in_circle(Point a, Point b, Point c, Point p)
{
    __int128 determinant = (__int128)distance2(a, p) * turn(p, b, c);
    determinant += (__int128)distance2(b, p) * turn(p, c, a);
    determinant += (__int128)distance2(c, p) * turn(p, a, b);
    return determinant > 0;
}

/* Level l of the pyramid is a grid of 2^l by 2^l cells, at indices from 4^l. */
static int cell(Point p, int level)
{
    return 1 << 2 * level | p.y >> (BITS - level) << level | p.x >> (BITS - level);
}

/* Each cell holds its lowest-numbered point, or n. */
static int *build_pyramid(const Point *points, int n, int depth)
{
    int size = 2 << 2 * depth, *pyramid = xmalloc(size * sizeof *pyramid);
    for (int c = 0; c < size; c++)
        pyramid[c] = n;
    for (int i = 0; i < n; i++)
        for (int level = depth; level >= 0 && pyramid[cell(points[i], level)] == n; level--)
            pyramid[cell(points[i], level)] = i;
    return pyramid;
}

/* A triangle of an earlier point in the smallest cell that point i shares with one. */
static int jump(const int *pyramid, int depth, Point p, int i)
{
    for (int level = depth; level >= 0; level--) {
        int first = pyramid[cell(p, level)];
        if (first < i)
            return 2 * first + 1;
    }
    return 0;
}

/* Goes from triangle t to the one that holds p. */
static int walk(const Point *points, const Triangle *mesh, int t, Point p)
{
    for (;;) {
        const int *v = mesh[t].vertex;
        Point a = points[v[0]], b = points[v[1]], c = points[v[2]];
        if (turn(b, c, p) < 0)
            t = mesh[t].neighbour[0];
        else if (turn(c, a, p) < 0)
            t = mesh[t].neighbour[1];
        else if (turn(a, b, p) < 0)
            t = mesh[t].neighbour[2];
        else
            return t;
    }
}

static int side_facing(const Triangle *triangle, int neighbour)
{
    return triangle->neighbour[0] == neighbour ? 0 : triangle->neighbour[1] == neighbour ? 1 : 2;
}

static void replace_neighbour(Triangle *mesh, int t, int before, int after)
{
    if (t != NONE)
        mesh[t].neighbour[side_facing(&mesh[t], before)] = after;
}

/* Splits triangle t at point i, which becomes vertex 0 of all three parts. If the point lies on an
 * edge, one part is flat until its flip. */
static void split(Triangle *mesh, int t, int i)
{
    Triangle old = mesh[t];
    int u = 2 * i + 1, w = 2 * i + 2;
    mesh[t] = (Triangle){{i, old.vertex[1], old.vertex[2]}, {old.neighbour[0], u, w}};
    mesh[u] = (Triangle){{i, old.vertex[2], old.vertex[0]}, {old.neighbour[1], w, t}};
    mesh[w] = (Triangle){{i, old.vertex[0], old.vertex[1]}, {old.neighbour[2], t, u}};
    replace_neighbour(mesh, old.neighbour[1], t, u);
    replace_neighbour(mesh, old.neighbour[2], t, w);
}

/* Flips the edge opposite vertex 0 of triangle t, unless it is a Delaunay edge. Returns the other
 * triangle of the flip, which then has the same vertex 0, or NONE. */
static int flip(const Point *points, Triangle *mesh, int t)
{
    int u = mesh[t].neighbour[0];
    if (u == NONE)
        return NONE;
    int side = side_facing(&mesh[u], t), apex = mesh[u].vertex[side];
    int i = mesh[t].vertex[0], a = mesh[t].vertex[1], b = mesh[t].vertex[2];
    if (!in_circle(points[b], points[a], points[apex], points[i]))
        return NONE;
    int beyond_a = mesh[u].neighbour[(side + 1) % 3], beyond_b = mesh[u].neighbour[(side + 2) % 3];
    int after = mesh[t].neighbour[1], before = mesh[t].neighbour[2];
    mesh[t] = (Triangle){{i, a, apex}, {beyond_a, u, before}};
    mesh[u] = (Triangle){{i, apex, b}, {beyond_b, after, t}};
    replace_neighbour(mesh, beyond_a, u, t);
    replace_neighbour(mesh, after, t, u);
    return u;
}

/* Adds points 0 to n - 1 to triangle 0. degree[i] is the number of edges that point i had when it
 * was added, 0 for a repeated point, or NONE if they were too many for the stack. */
void insert_points(const Point *points, int n, const int *pyramid, int depth, Triangle *mesh,
                   int *degree)
{
    for (int i = 0; i < n; i++) {
        Point p = points[i];
        int t = walk(points, mesh, jump(pyramid, depth, p, i), p), repeated = 0;
        for (int k = 0; k < 3; k++)
            repeated |= distance2(points[mesh[t].vertex[k]], p) == 0;
        if (repeated) {
            degree[i] = 0;
            continue;
        }
        split(mesh, t, i);

        int stack[STACK_SIZE], top = 0, edges = 3;
        stack[top++] = t;
        stack[top++] = 2 * i + 1;
        stack[top++] = 2 * i + 2;
        while (top > 0 && top < STACK_SIZE) {
            int u = flip(points, mesh, stack[top - 1]);
            if (u == NONE) {
                top--;
            } else {
                stack[top++] = u;
                edges++;
            }
        }
        degree[i] = top == 0 ? edges : NONE;
    }
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? atof(argv[1]) : 1.0;
    if (!(scale > 0 && scale <= 100)) {
        fprintf(stderr, "usage: %s [0 < scale <= 100]\n", argv[0]);
        return 2;
    }
    int n = 1 + (int)(450000 * scale), depth = 0;
    while (4 << 2 * depth < n)
        depth++;
    Point *points = xmalloc((n + 3) * sizeof *points);
    Triangle *mesh = xmalloc((2 * n + 1) * sizeof *mesh);
    int *degree = xmalloc(n * sizeof *degree);
    uint64_t seed = 1934;

    for (int i = 0; i < n; i++) {
        uint64_t bits = splitmix(&seed);
        points[i] = (Point){(int32_t)(bits >> (64 - BITS)), (int32_t)(bits % (1 << BITS))};
    }
    points[n] = (Point){-FAR, -FAR};
    points[n + 1] = (Point){FAR, -FAR};
    points[n + 2] = (Point){0, FAR};
    mesh[0] = (Triangle){{n, n + 1, n + 2}, {NONE, NONE, NONE}};
    int *pyramid = build_pyramid(points, n, depth);

    insert_points(points, n, pyramid, depth, mesh, degree);

    uint64_t h = hash_bytes(0, mesh, sizeof *mesh);
    long triangles = 1, flips = 0, overflows = 0;
    for (int i = 0; i < n; i++) {
        overflows += degree[i] == NONE;
        if (degree[i] > 0) {
            h = hash_bytes(h, &mesh[2 * i + 1], 2 * sizeof *mesh);
            triangles += 2;
            flips += degree[i] - 3;
        }
    }
    if (overflows)
        fprintf(stderr, "the flip stack was too small for %ld points\n", overflows);
    else
        printf("triangles %ld flips %ld hash %016" PRIx64 "\n", triangles, flips, h);
    free(pyramid);
    free(degree);
    free(mesh);
    free(points);
    return overflows != 0;
}
