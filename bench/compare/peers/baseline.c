/* The least that onnx-mlir's runtime does to create and destroy an OMTensor: one malloc and free each for the struct,
 * the shape and the strides, and a fourth pair for the data of an empty tensor.
 *
 * Usage: baseline omTensorCreate|omTensorCreateEmpty MILLISECONDS LENGTH...
 * Prints the nanoseconds per create and destroy of each batch, one to a line. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FLOAT = 1, MAX_RANK = 32, BATCH = 5000 };

typedef struct {
  void *allocated, *aligned;
  int64_t offset, *shape, *strides, rank;
  int dtype;
  int64_t owning;
} Tensor;

static Tensor *create(void *data, const int64_t *shape, int64_t rank, int dtype) {
  Tensor *t = malloc(sizeof(Tensor));
  if (!t) abort();
  *t = (Tensor){data, data, 0, malloc(rank * sizeof(int64_t)), malloc(rank * sizeof(int64_t)), rank, dtype, 0};
  if (!t->shape || !t->strides) abort();
  for (int64_t axis = rank - 1, stride = 1; axis >= 0; stride *= shape[axis--]) {
    t->shape[axis] = shape[axis];
    t->strides[axis] = stride;
  }
  return t;
}

static Tensor *create_empty(void *data, const int64_t *shape, int64_t rank, int dtype) {
  Tensor *t = create(data, shape, rank, dtype);
  t->allocated = t->aligned = malloc(t->shape[0] * t->strides[0] * sizeof(float));
  if (!t->allocated) abort();
  t->owning = 1;
  return t;
}

static void destroy(Tensor *t) {
  if (t->owning) free(t->allocated);
  free(t->shape);
  free(t->strides);
  free(t);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv) {
  int64_t shape[MAX_RANK], rank = argc - 3;
  if (rank < 1 || rank > MAX_RANK) return 2;
  for (int axis = 0; axis < rank; axis++) shape[axis] = atoll(argv[3 + axis]);

  /* Called through volatile pointers, as across a library's edge: the compiler can neither inline nor drop them. */
  Tensor *(*volatile make)(void *, const int64_t *, int64_t, int) =
      strcmp(argv[1], "omTensorCreate") ? create_empty : create;
  void (*volatile unmake)(Tensor *) = destroy;

  for (double end = now() + atof(argv[2]) * 1e6, start = now(); start < end; start = now()) {
    for (int i = 0; i < BATCH; i++) unmake(make(shape, shape, rank, FLOAT));
    printf("%f\n", (now() - start) / BATCH);
  }
  return 0;
}
