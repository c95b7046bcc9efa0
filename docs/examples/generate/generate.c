/* Continues a prompt by greedy decoding, with a compiled SmolLM2-135M:
 * generate VOCABULARY TOKEN... */

#include "decoder.h"

#include <stdio.h>
#include <stdlib.h>

enum { caches = 60, groups = 3, room = 1024, width = 64, vocabulary = 49152, endOfTurn = 2 };

/* The file has each token's length in one byte, and then its bytes. */
static unsigned char spellings[vocabulary][256];

static int readSpellings(const char *path) {
  FILE *file = fopen(path, "rb");
  int token = 0;
  while (file && token < vocabulary && fread(spellings[token], 1, 1, file) == 1 &&
         fread(spellings[token] + 1, 1, spellings[token][0], file) == spellings[token][0])
    ++token;
  return file && fclose(file) == 0 && token == vocabulary;
}

static int64_t findLargest(const float *logits) {
  int64_t best = 0;
  for (int64_t token = 1; token < vocabulary; ++token)
    best = logits[token] > logits[best] ? token : best;
  return best;
}

static int fail(const char *message) {
  fprintf(stderr, "generate: %s\n", message);
  return 1;
}

int main(int argc, char **argv) {
  static int64_t tokens[room], start, outputShapes[1 + caches][4];
  static float logits[vocabulary], cache[caches][groups * room * width];
  int64_t tokenShape[] = {1, argc - 2}, startShape[] = {1}, cacheShape[] = {1, groups, room, width};
  if (argc < 3 || argc - 2 > room || !readSpellings(argv[1]))
    return fail("give vocabulary.bin, and then 1 to 1024 tokens");
  for (int number = 2; number < argc; ++number)
    tokens[number - 2] = atoi(argv[number]);

  /* An output that overwrites an input has that input's memory. */
  GkBuffer inputs[2 + caches] = {{tokens, tokenShape}, {&start, startShape}};
  GkBuffer outputs[1 + caches] = {{logits, outputShapes[0]}};
  for (int number = 0; number < caches; ++number) {
    inputs[2 + number] = (GkBuffer){cache[number], cacheShape};
    outputs[1 + number] = (GkBuffer){cache[number], outputShapes[1 + number]};
  }

  GkContext context = {.parallelFor = gkOpenMPFor};
  GkSizeError error;
  void *workspace = NULL;
  for (int64_t bytes = 0, held = 0; start + tokenShape[1] <= room; tokenShape[1] = 1) {
    if (decoder_shapes(inputs, outputs, &bytes, &error) != GK_OK)
      return fail(error.message);
    if (bytes > held) {
      free(workspace);
      held = (bytes + 63) / 64 * 128;
      workspace = aligned_alloc(GK_WORKSPACE_ALIGNMENT, held);
    }
    if (decoder_run(&context, inputs, outputs, workspace, &error) != GK_OK)
      return fail(error.message);
    start += tokenShape[1];
    tokens[0] = findLargest(logits);
    if (tokens[0] == endOfTurn)
      break;
    fwrite(spellings[tokens[0]] + 1, 1, spellings[tokens[0]][0], stdout);
    fflush(stdout);
  }
  free(workspace);
  puts("");
  return 0;
}
