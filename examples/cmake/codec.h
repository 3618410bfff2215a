// A small LZ77 codec.

#ifndef CODEC_H
#define CODEC_H

#include <stddef.h>

/// `Out` needs room for twice `Size`. Returns the size of what it wrote.
size_t compress(const unsigned char *In, size_t Size, unsigned char *Out);
size_t expand(const unsigned char *In, size_t Size, unsigned char *Out);

#endif
