// The card's half of Pattern.java: both must give the same word for an index and a seed.
// A macro, so that it serves uint and uint4 alike.
#define PATTERN(word, index, seed)                                            \
  word = ((((index) + ((index) >> 16) * 40503u + (seed)) & 0xffffu) + 1u) * 0x9e3779b1u; \
  word = (word ^ (word >> 15)) * 0x85ebca6bu

// Neighbouring work items touch neighbouring 16-byte vectors, and each has this many in flight.
#define VECTORS_PER_ITEM 4

static uint4 vector_at(uint vector, uint seed) {
  uint4 index = (uint4)(vector * 4) + (uint4)(0, 1, 2, 3);
  uint4 words;
  PATTERN(words, index, seed);
  return words;
}

static uchar byte_at(uint offset, uint seed) {
  uint word;
  PATTERN(word, offset / 4, seed);
  return (uchar)(word >> (offset % 4 * 8));
}

static uint own_vector(uint k) {
  return (uint)((get_group_id(0) * VECTORS_PER_ITEM + k) * get_local_size(0) + get_local_id(0));
}

__kernel void fill(__global uint4 *data, uint bytes, uint seed) {
#pragma unroll
  for (uint k = 0; k < VECTORS_PER_ITEM; k++) {
    uint vector = own_vector(k);
    if (vector < bytes / 16) {
      data[vector] = vector_at(vector, seed);
    }
  }
  if (get_global_id(0) == 0) {
    for (uint offset = bytes & ~15u; offset < bytes; offset++) {
      ((__global uchar *)data)[offset] = byte_at(offset, seed);
    }
  }
}

// Lowers *first_wrong to the offset of the first 16 bytes that differ from the pattern.
__kernel void check(__global const uint4 *data, uint bytes, uint seed, __global uint *first_wrong) {
  uint4 found[VECTORS_PER_ITEM];
#pragma unroll
  for (uint k = 0; k < VECTORS_PER_ITEM; k++) {
    found[k] = own_vector(k) < bytes / 16 ? data[own_vector(k)] : (uint4)(0);
  }
  uint wrong = UINT_MAX;
#pragma unroll
  for (uint k = 0; k < VECTORS_PER_ITEM; k++) {
    uint vector = own_vector(k);
    uint4 difference = found[k] ^ vector_at(vector, seed);
    if (vector < bytes / 16 && (difference.x | difference.y | difference.z | difference.w) != 0) {
      wrong = min(wrong, vector * 16);
    }
  }
  if (get_global_id(0) == 0) {
    for (uint offset = bytes & ~15u; offset < bytes; offset++) {
      if (((__global const uchar *)data)[offset] != byte_at(offset, seed)) {
        wrong = min(wrong, offset);
      }
    }
  }
  if (wrong != UINT_MAX) {
    atomic_min(first_wrong, wrong);
  }
}

// Keeps the compute units busy and leaves memory alone. An odd number never steps to zero, but the
// compiler cannot know that, so the loop stays.
__kernel void spin(__global uint *never, uint steps) {
  uint x = (uint)get_global_id(0) | 1u;
  for (uint step = 0; step < steps; step++) {
    x = (x ^ (x >> 15)) * 0x85ebca6bu;
  }
  if (x == 0) {
    *never = 0;
  }
}
