/* Encodes generated music at several levels. The second workload is a player:
 * it decodes, seeks and edits tags.
 * Usage: flac SEED ROUNDS [second] */

#include "FLAC/all.h"
#include "dice.h"

#include <stdio.h>
#include <string.h>

enum { Length = 64 * 1024, Voices = 4, Note = 4096 };
static FLAC__int32 music[Length][2];
static unsigned long long checksum;

/* A file in memory. */
static FLAC__byte bytes[8 * Length];
static size_t size, position;

static void require(int holds) {
  if (!holds)
    exit(1);
}

static size_t readFile(void *to, size_t unit, size_t count, void *unused) {
  if (count > (size - position) / unit)
    count = (size - position) / unit;
  memcpy(to, bytes + position, unit * count);
  position += unit * count;
  return count;
}

static size_t writeFile(const void *from, size_t unit, size_t count,
                        void *unused) {
  require(position + unit * count <= sizeof bytes);
  memcpy(bytes + position, from, unit * count);
  position += unit * count;
  if (position > size)
    size = position;
  return count;
}

static int seekFile(void *unused, FLAC__int64 offset, int whence) {
  size_t to = offset + (whence == SEEK_SET   ? 0
                        : whence == SEEK_CUR ? position
                                             : size);
  if (to > size)
    return -1;
  position = to;
  return 0;
}

static FLAC__int64 tellFile(void *unused) { return position; }

static void addFile(size_t length) {
  for (size_t i = 0; i < length; ++i)
    checksum = checksum * 31 + bytes[i];
}

/* Plucked notes over a little hiss. The oscillators are in integers, so that
 * every machine hears the same. */
static void compose(int length, int bits) {
  for (int start = 0; start < length; start += Note) {
    int pitch[Voices], sine[Voices] = {0}, cosine[Voices];
    for (int voice = 0; voice < Voices; ++voice) {
      pitch[voice] = 2 + below(40 << voice / 2);
      cosine[voice] = below(1 << 20);
    }
    for (int i = start; i < start + Note; ++i) {
      for (int voice = 0; voice < Voices; ++voice) {
        cosine[voice] -= sine[voice] * pitch[voice] / 256;
        sine[voice] += cosine[voice] * pitch[voice] / 256 - sine[voice] / 2048;
      }
      int middle = sine[0] + sine[1] + (int)below(4096);
      music[i][0] = (middle + sine[2] + sine[3] / 2) >> (24 - bits);
      music[i][1] = (middle + sine[2] / 2 + sine[3]) >> (24 - bits);
    }
  }
}

static FLAC__StreamEncoderWriteStatus
writeEncoded(const FLAC__StreamEncoder *encoder, const FLAC__byte *from,
             size_t count, uint32_t samples, uint32_t frame, void *unused) {
  writeFile(from, 1, count, NULL);
  return FLAC__STREAM_ENCODER_WRITE_STATUS_OK;
}

static FLAC__StreamEncoderSeekStatus
seekEncoded(const FLAC__StreamEncoder *encoder, FLAC__uint64 to, void *unused) {
  require(seekFile(NULL, to, SEEK_SET) == 0);
  return FLAC__STREAM_ENCODER_SEEK_STATUS_OK;
}

static FLAC__StreamEncoderTellStatus
tellEncoded(const FLAC__StreamEncoder *encoder, FLAC__uint64 *at,
            void *unused) {
  *at = position;
  return FLAC__STREAM_ENCODER_TELL_STATUS_OK;
}

static void encode(int length, int bits, int level) {
  FLAC__StreamEncoder *encoder = FLAC__stream_encoder_new();
  FLAC__StreamMetadata *room =
      FLAC__metadata_object_new(FLAC__METADATA_TYPE_PADDING);
  room->length = 8192; /* For tags, as the flac tool leaves. */
  FLAC__stream_encoder_set_metadata(encoder, &room, 1);
  FLAC__stream_encoder_set_bits_per_sample(encoder, bits);
  FLAC__stream_encoder_set_compression_level(encoder, level);
  size = position = 0;
  compose(length, bits);
  require(FLAC__stream_encoder_init_stream(encoder, writeEncoded, seekEncoded,
                                           tellEncoded, NULL, NULL) ==
          FLAC__STREAM_ENCODER_INIT_STATUS_OK);
  require(FLAC__stream_encoder_process_interleaved(encoder, *music, length));
  require(FLAC__stream_encoder_finish(encoder));
  FLAC__stream_encoder_delete(encoder);
  FLAC__metadata_object_delete(room);
  addFile(size);
}

static FLAC__StreamDecoderReadStatus
readEncoded(const FLAC__StreamDecoder *decoder, FLAC__byte *to, size_t *count,
            void *unused) {
  *count = readFile(to, 1, *count, NULL);
  return *count ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE
                : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderSeekStatus
seekPlayed(const FLAC__StreamDecoder *decoder, FLAC__uint64 to, void *unused) {
  return seekFile(NULL, to, SEEK_SET) ? FLAC__STREAM_DECODER_SEEK_STATUS_ERROR
                                      : FLAC__STREAM_DECODER_SEEK_STATUS_OK;
}

static FLAC__StreamDecoderTellStatus
tellPlayed(const FLAC__StreamDecoder *decoder, FLAC__uint64 *at, void *unused) {
  *at = position;
  return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus
measurePlayed(const FLAC__StreamDecoder *decoder, FLAC__uint64 *length,
              void *unused) {
  *length = size;
  return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

static FLAC__bool isOver(const FLAC__StreamDecoder *decoder, void *unused) {
  return position == size;
}

static FLAC__StreamDecoderWriteStatus hear(const FLAC__StreamDecoder *decoder,
                                           const FLAC__Frame *frame,
                                           const FLAC__int32 *const *channels,
                                           void *unused) {
  uint32_t sum = 0;
  for (size_t i = 0; i < frame->header.blocksize; ++i)
    sum += channels[0][i] ^ channels[1][i];
  checksum = checksum * 31 + sum;
  return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void showBlock(const FLAC__StreamDecoder *decoder,
                      const FLAC__StreamMetadata *block, void *unused) {
  checksum = checksum * 31 + block->length;
}

static void fail(const FLAC__StreamDecoder *decoder,
                 FLAC__StreamDecoderErrorStatus status, void *unused) {
  exit(1);
}

static void play(int length, int checksSignature) {
  FLAC__StreamDecoder *decoder = FLAC__stream_decoder_new();
  FLAC__stream_decoder_set_md5_checking(decoder, checksSignature);
  FLAC__stream_decoder_set_metadata_respond_all(decoder);
  position = 0;
  require(FLAC__stream_decoder_init_stream(decoder, readEncoded, seekPlayed,
                                           tellPlayed, measurePlayed, isOver,
                                           hear, showBlock, fail, NULL) ==
          FLAC__STREAM_DECODER_INIT_STATUS_OK);
  require(FLAC__stream_decoder_process_until_end_of_stream(decoder));
  /* A seek would switch the check off. */
  for (int i = 0; i < 3 && !checksSignature; ++i)
    require(FLAC__stream_decoder_seek_absolute(decoder, below(length)));
  require(FLAC__stream_decoder_finish(decoder));
  FLAC__stream_decoder_delete(decoder);
}

static void retag(void) {
  const FLAC__IOCallbacks file = {readFile, writeFile, seekFile, tellFile};
  FLAC__Metadata_Chain *chain = FLAC__metadata_chain_new();
  FLAC__Metadata_Iterator *cursor = FLAC__metadata_iterator_new();
  position = 0;
  require(FLAC__metadata_chain_read_with_callbacks(chain, bytes, file));
  FLAC__metadata_iterator_init(cursor, chain);
  while (FLAC__metadata_iterator_get_block_type(cursor) !=
         FLAC__METADATA_TYPE_VORBIS_COMMENT)
    require(FLAC__metadata_iterator_next(cursor));
  FLAC__StreamMetadata *tags = FLAC__metadata_iterator_get_block(cursor);
  for (int i = 0; i < 12; ++i) {
    char name[16], value[16];
    FLAC__StreamMetadata_VorbisComment_Entry tag;
    sprintf(name, "PERFORMER%u", below(30));
    spellWord(value);
    require(FLAC__metadata_object_vorbiscomment_entry_from_name_value_pair(
        &tag, name, value));
    require(FLAC__metadata_object_vorbiscomment_replace_comment(tags, tag, true,
                                                                false));
  }
  FLAC__metadata_chain_sort_padding(chain);
  require(FLAC__metadata_chain_write_with_callbacks(chain, true, bytes, file));
  FLAC__metadata_iterator_delete(cursor);
  FLAC__metadata_chain_delete(chain);
  addFile(1024);
}

/* A track is short and played often, so that making it counts for little. */
static void listen(int bits, int level) {
  enum { Track = 3 * Note };
  encode(Track, bits, level);
  for (int i = 0; i < 30; ++i) {
    retag();
    play(Track, i % 10 == 0);
  }
}

int main(int argc, char **argv) {
  int isSecond = argc == 4 && strcmp(argv[3], "second") == 0;
  for (int left = startDice(argc - isSecond, argv); left > 0; --left) {
    if (isSecond) {
      listen(16, 2);
      listen(16, 5);
      listen(24, 5);
    } else {
      encode(Length, 16, 2);
      encode(Length, 16, 5);
      encode(Length, 24, 5);
      encode(Length, 16, 8);
    }
  }
  printf("%llx\n", checksum);
}
