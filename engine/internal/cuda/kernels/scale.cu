/* Crops, scales and converts NV12 and P010 frames, a whole batch in one launch. The host works out the filters, and the
 * sums here are those of internal/scale/plain.go in the same order, so the bytes are the same.
 *
 * This is CUDA, and plain C too: the tests' stand-in driver compiles it for the CPU. After a change, run compile.py. */

#ifdef __CUDACC__
#define KERNEL_FUNCTION extern "C" __global__ void
#define HELPER static __device__
#endif

typedef unsigned char byte;

/* At so many bytes from the start of its job: the first sample of each output, and then count weights for each. */
typedef struct { int at, origin, count; } taps;

/* One picture to make. frames/order.go has its twin. */
typedef struct {
  byte *to;
  const byte *planes[2];
  int strides[2], sample_bytes;
  taps across[2], down[2];
  float black, gain, red_v, green_u, green_v, blue_u;
  int width, height;               /* of the region, once scaled */
  int canvas_width, canvas_height; /* it lies in the top left corner, */
  int grey;                        /* and the rest has this level */
  int planar;                      /* a plane of floats from 0 to 1 for each colour, not packed bytes */
  int erasures, erasures_at;       /* each has the two ends of a run for every row */
} job;

/* A table starts with where each job lies in it. A row of the grid does one job. */
HELPER const job *own_job(const byte *table) { return (const job *)(table + ((const int *)table)[blockIdx.y]); }
HELPER const int *numbers(const job *j, int at) { return (const int *)((const byte *)j + at); }

HELPER float filter_column(const job *j, const byte *sample, int stride, const float *weights, int count) {
  float sum = 0;
  if (j->sample_bytes == 2) {
    for (int i = 0; i < count; i++, sample += stride) sum += weights[i] * 0x1p-8f * sample[0] + weights[i] * sample[1];
    return sum;
  }
  for (int i = 0; i + 1 < count; i += 2, sample += 2 * stride) sum += weights[i] * sample[0] + weights[i + 1] * sample[stride];
  return count % 2 ? sum + weights[count - 1] * sample[0] : sum;
}

/* The component is 0 for Y, 1 for U and 2 for V. */
HELPER float filter(const job *j, int component, int x, int y) {
  int plane = component > 0, step = j->sample_bytes << plane, stride = j->strides[plane];
  taps across = j->across[plane], down = j->down[plane];
  const int *columns = numbers(j, across.at), *rows = numbers(j, down.at);
  const float *across_weights = (const float *)(columns + j->width) + x * across.count;
  const float *down_weights = (const float *)(rows + j->height) + y * down.count;
  const byte *sample = j->planes[plane] + (long long)(down.origin + rows[y]) * stride + (across.origin + columns[x]) * step;
  if (component == 2) sample += j->sample_bytes;

  float sum = 0;
  for (int i = 0; i < across.count; i++, sample += step) sum += across_weights[i] * filter_column(j, sample, stride, down_weights, down.count);
  return sum;
}

HELPER int level(float value) {
  int rounded = (int)(value + 0.5f);
  return rounded < 0 ? 0 : rounded > 255 ? 255 : rounded;
}

/* A thread makes one pixel. */
KERNEL_FUNCTION scale(const byte *table) {
  const job *j = own_job(table);
  int pixel = blockIdx.x * blockDim.x + threadIdx.x, pixels = j->canvas_width * j->canvas_height;
  if (pixel >= pixels) return;
  int x = pixel % j->canvas_width, y = pixel / j->canvas_width, rgb[3] = {j->grey, j->grey, j->grey};
  if (x < j->width && y < j->height) {
    float luma = (filter(j, 0, x, y) - j->black) * j->gain, u = filter(j, 1, x, y) - 128, v = filter(j, 2, x, y) - 128;
    rgb[0] = level(luma + j->red_v * v);
    rgb[1] = level(luma - j->green_u * u - j->green_v * v);
    rgb[2] = level(luma + j->blue_u * u);
  }
  for (int c = 0; c < 3; c++) {
    if (j->planar) ((float *)j->to)[c * pixels + pixel] = rgb[c] / 255.0f;
    else j->to[3 * pixel + c] = rgb[c];
  }
}

/* Paints things out of the pictures that scale has made, as raster.Erase does. A thread takes one colour of one row. */
KERNEL_FUNCTION erase(const byte *table) {
  const job *j = own_job(table);
  int thread = blockIdx.x * blockDim.x + threadIdx.x, y = thread / 3;
  if (y >= j->height) return;
  byte *row = j->to + 3 * y * j->canvas_width + thread % 3;
  for (int i = 0; i < j->erasures; i++) {
    const int *run = numbers(j, j->erasures_at) + 2 * (i * j->height + y);
    int from = run[0], to = run[1];
    int left = from > 0 ? row[3 * from - 3] : to < j->width ? row[3 * to] : 128, right = to < j->width ? row[3 * to] : left;
    for (int x = from; x < to; x++) row[3 * x] = (left * (to - x) + right * (x - from + 1)) / (to - from + 1);
  }
}
