/* Encodes generated video with x264's default settings. The second workload
 * records a screen, sends a live camera and archives without loss.
 * Usage: x264 SEED ROUNDS [second] */

#include "dice.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* It needs stdint.h first. */
#include "x264.h"

enum { Width = 176, Height = 144, Wide = 768, Tall = 320, Sprites = 5 };
static uint8_t scenery[Tall][Wide];
static struct {
  int x, y, dx, dy;
} sprites[Sprites];
static unsigned long long checksum;

static void require(int holds) {
  if (!holds)
    exit(1);
}

/* Tiles that are flat, shaded, striped or rough, for each kind of
 * prediction. */
static void paintScenery(void) {
  for (int top = 0; top < Tall; top += 32)
    for (int left = 0; left < Wide; left += 32) {
      int base = 40 + below(100), across = below(4), down = below(4);
      int period = below(3) ? 127 : 31, grain = below(3) ? 1 : 24;
      for (int y = 0; y < 32; ++y)
        for (int x = 0; x < 32; ++x)
          scenery[top + y][left + x] =
              base + ((x * across + y * down) / 2 & period) + below(grain);
    }
}

static void placeSprites(void) {
  for (int i = 0; i < Sprites; ++i) {
    sprites[i].x = below(Width);
    sprites[i].y = below(Height);
    sprites[i].dx = 1 + below(5);
    sprites[i].dy = below(4);
  }
}

/* The camera pans by a pixel and a half, and the sprites go their own ways. */
static void paintPlane(uint8_t *pixels, int stride, int width, int height,
                       int plane, int frame) {
  for (int y = 0; y < height; ++y) {
    const uint8_t *row = &scenery[64 * plane + y + frame / 2][3 * frame / 2];
    for (int x = 0; x < width; ++x)
      pixels[y * stride + x] = (row[x] + row[x + frame % 2]) / 2;
  }
  for (int i = 0; i < Sprites; ++i) {
    int left = (sprites[i].x + frame * sprites[i].dx) % (width - 24);
    int top = (sprites[i].y + frame * sprites[i].dy) % (height - 24);
    for (int y = 0; y < 24; ++y)
      memcpy(pixels + (top + y) * stride + left,
             &scenery[Tall - 44 + y][50 * i + 20], 24);
  }
}

static void paint(x264_image_t *image, int frame) {
  for (int plane = 0; plane < image->i_plane; ++plane) {
    int isHalved = plane > 0 && image->i_csp == X264_CSP_I420;
    paintPlane(image->plane[plane], image->i_stride[plane],
               image->i_stride[plane], Height >> isHalved, plane, frame);
  }
}

static void emit(x264_t *encoder, x264_picture_t *picture) {
  x264_picture_t coded;
  x264_nal_t *units;
  int count;
  int size = x264_encoder_encode(encoder, &units, &count, picture, &coded);
  require(size >= 0);
  /* The units' payloads lie one after the other. */
  for (int i = 0; i < size; ++i)
    checksum = checksum * 31 + units->p_payload[i];
}

/* x264 measures quality only when it is asked to log it. */
static void discard(void *unused, int level, const char *format,
                    va_list arguments) {}

/* `options` holds names and values in turn, and then a null pointer. */
static void encode(int frames, int colours, const char *preset,
                   const char *tune, const char *const *options) {
  x264_param_t settings;
  require(x264_param_default_preset(&settings, preset, tune) == 0);
  settings.i_width = Width;
  settings.i_height = Height;
  settings.i_csp = colours;
  settings.i_threads = 1;
  settings.pf_log = discard;
  for (; *options; options += 2)
    require(x264_param_parse(&settings, options[0], options[1]) == 0);

  x264_t *encoder = x264_encoder_open(&settings);
  x264_picture_t picture;
  require(encoder && !x264_picture_alloc(&picture, colours, Width, Height));
  placeSprites();
  for (int frame = 0; frame < frames; ++frame) {
    paint(&picture.img, frame);
    picture.i_pts = frame;
    emit(encoder, &picture);
  }
  while (x264_encoder_delayed_frames(encoder))
    emit(encoder, NULL);
  x264_picture_clean(&picture);
  x264_encoder_close(encoder);
}

int main(int argc, char **argv) {
  static const char *const film[] = {"crf", "23", NULL};
  static const char *const screen[] = {"qp", "12", "keyint", "4", NULL};
  static const char *const camera[] = {"qp",   "20", "nr",   "200", "tff", "1",
                                       "psnr", "1",  "ssim", "1",   NULL};
  static const char *const archive[] = {"qp", "0", NULL};
  int isSecond = argc == 4 && strcmp(argv[3], "second") == 0;
  int rounds = startDice(argc - isSecond, argv);
  paintScenery();
  for (; rounds > 0; --rounds) {
    if (isSecond) {
      encode(16, X264_CSP_BGRA, "ultrafast", "zerolatency", screen);
      encode(24, X264_CSP_YUYV, "ultrafast", "zerolatency", camera);
      encode(16, X264_CSP_I444, "ultrafast", NULL, archive);
    } else {
      encode(20, X264_CSP_I420, "medium", NULL, film);
    }
  }
  printf("%llx\n", checksum);
}
