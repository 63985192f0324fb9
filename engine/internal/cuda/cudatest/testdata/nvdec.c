/* A stand-in for NVIDIA's libnvcuvid, compiled after gstreamer.c. It decodes nothing: each picture is a drawing that
 * depends only on the bytes of its slices. That is drawn as late as the caller's stream allows, on rows that are padded
 * otherwise than the driver's. Its structures go only as far as the last field that is used. */

enum { H264 = 4, HEVC = 8, CHROMA_420 = 1, CHROMA_444 = 3, PICTURES = 64 };

typedef struct {
  int codec, chroma;
  unsigned depth_minus_8, reserved[3];
  unsigned char supported, engines;
  unsigned short formats;
  unsigned most_width, most_height, most_blocks;
  unsigned short least_width, least_height;
} decoder_caps;

int cuvidGetDecoderCaps(decoder_caps *c) {
  c->supported = c->codec == HEVC || (c->codec == H264 && c->chroma == CHROMA_420 && c->depth_minus_8 == 0);
  c->least_width = c->least_height = 16, c->most_width = c->most_height = 4096;
  return OK;
}

typedef struct {
  unsigned long coded_width, coded_height, pictures;
  int codec, chroma;
  unsigned long flags, depth_minus_8, unused[5];
  int format, deinterlace;
  unsigned long width, height, surfaces;
} decoder_settings;

typedef struct {
  decoder_settings is;
  size_t pitch, size;
  unsigned seeds[PICTURES];
  unsigned char *surfaces;
  _Atomic char mapped[PICTURES];
  stream *last;
} decoder;

int cuvidCreateDecoder(decoder **out, const decoder_settings *s) {
  IN_CONTEXT;
  CHECK(s->pictures <= PICTURES && s->surfaces <= PICTURES);
  decoder *d = *out = made(sizeof *d);
  d->is = *s, d->pitch = (s->width * (s->depth_minus_8 ? 2 : 1) + 191) / 192 * 192;
  d->size = d->pitch * s->height * 3;
  d->surfaces = calloc(s->surfaces, d->size);
  return OK;
}

int cuvidDestroyDecoder(decoder *d) {
  cuStreamSynchronize(d->last);
  free(d->surfaces);
  return released(d);
}

typedef struct { int unused[2], index, fields[3]; unsigned size; const unsigned char *slices; } coded_picture;

int cuvidDecodePicture(decoder *d, const coded_picture *p) {
  IN_CONTEXT;
  d->seeds[p->index] = 0;
  for (unsigned i = 0; i < p->size; i++) d->seeds[p->index] = d->seeds[p->index] * 31 + p->slices[i];
  for (int gpu = 0; gpu < 2; gpu++) decoded[gpu] += current == &contexts[gpu];
  return OK;
}

typedef struct { decoder *by; unsigned char *surface; unsigned seed; } drawing;

/* A bright block, somewhere near the top left, on slopes that differ in each component. */
static int draw(uintptr_t argument) {
  drawing *w = (drawing *)argument;
  decoder *d = w->by;
  unsigned left = 8 + w->seed % 7, top = 8 + w->seed / 7 % 5;
  unsigned rows = d->is.chroma == CHROMA_444 ? d->is.height * 3 : d->is.height * 3 / 2;
  for (unsigned y = 0; y < rows; y++)
    for (unsigned x = 0; x < d->is.width; x++) {
      unsigned char *row = w->surface + y * d->pitch;
      int level = y >= d->is.height ? 100 + (x % 2 ? x : y) % 50 : x - left < 30 && y - top < 20 ? 220 : 40 + (x + 2 * y + w->seed) % 90;
      if (d->is.depth_minus_8) ((uint16_t *)row)[x] = level << 8 | 64;
      else row[x] = level;
    }
  free(w);
  return OK;
}

typedef struct { int unused[14]; stream *on; } map_settings;

int cuvidMapVideoFrame64(decoder *d, int index, unsigned char **surface, unsigned *pitch, const map_settings *s) {
  size_t i = 0;
  while (i < d->is.surfaces && d->mapped[i]) i++;
  CHECK(i < d->is.surfaces);
  d->mapped[i] = 1, d->last = s->on, *surface = d->surfaces + i * d->size, *pitch = d->pitch;
  return on_stream(s->on, draw, &(drawing){d, *surface, d->seeds[index]}, sizeof(drawing));
}
int cuvidUnmapVideoFrame64(decoder *d, unsigned char *surface) { d->mapped[(surface - d->surfaces) / d->size] = 0; return OK; }
int cuvidMapVideoFrame() __attribute__((alias("cuvidMapVideoFrame64")));
int cuvidUnmapVideoFrame() __attribute__((alias("cuvidUnmapVideoFrame64")));
ABSENT(cuvidCtxLockCreate) ABSENT(cuvidCtxLockDestroy) ABSENT(cuvidCtxLock) ABSENT(cuvidCtxUnlock)

/* The parser, which GStreamer 1.22's nvh264dec uses. It takes one picture of baseline H.264 at a time, with no cropping. */
typedef struct {
  int codec;
  unsigned rate[2];
  unsigned char progressive, luma_minus_8, chroma_minus_8, pictures;
  unsigned coded_width, coded_height;
  int left, top, right, bottom, chroma;
  unsigned rest[5];
} sequence;
typedef struct { int index, progressive, fields[2]; long long time; } shown_picture;
typedef struct {
  int unused[10];
  void *user;
  int (*begin)(void *, sequence *), (*decode)(void *, coded_picture *), (*show)(void *, shown_picture *);
} parser;
typedef struct { unsigned long flags, size; const unsigned char *bytes; long long time; } packet;

int cuvidCreateVideoParser(parser **out, const parser *settings) { *(*out = malloc(sizeof **out)) = *settings; return OK; }
int cuvidDestroyVideoParser(parser *p) { free(p); return OK; }

static unsigned next_bit(const unsigned char *bytes, unsigned *at) { return ++*at, bytes[(*at - 1) / 8] >> (7 - (*at - 1) % 8) & 1; }

static unsigned golomb(const unsigned char *bytes, unsigned *at) {
  unsigned zeros = 0, value = 1;
  while (!next_bit(bytes, at)) zeros++;
  while (zeros--) value = value << 1 | next_bit(bytes, at);
  return value - 1;
}

static sequence read_sequence(const unsigned char *unit) {
  unsigned at = 32;
  golomb(unit, &at), golomb(unit, &at); /* its id, and the size of frame numbers */
  if (golomb(unit, &at) == 0) golomb(unit, &at); /* how pictures are ordered */
  golomb(unit, &at), at++; /* references, and gaps */
  unsigned width = 16 * (golomb(unit, &at) + 1), height = 16 * (golomb(unit, &at) + 1);
  return (sequence){H264, {0, 1}, 1, 0, 0, 4, width, height, 0, 0, width, height, CHROMA_420};
}

int cuvidParseVideoData(parser *p, const packet *in) {
  enum { SLICE = 1, KEY_SLICE = 5, SEQUENCE = 7 };
  for (size_t i = 0; i + 3 < in->size; i++) {
    const unsigned char *unit = in->bytes + i + 3;
    int type = memcmp(unit - 3, "\0\0\1", 3) ? 0 : *unit & 31;
    if (type == SEQUENCE) {
      sequence s = read_sequence(unit);
      CHECK(p->begin(p->user, &s));
    } else if (type == SLICE || type == KEY_SLICE) {
      CHECK(p->decode(p->user, &(coded_picture){.size = in->size - i, .slices = in->bytes + i}));
      CHECK(p->show(p->user, &(shown_picture){.progressive = 1, .time = in->time}));
      break;
    }
  }
  return OK;
}
