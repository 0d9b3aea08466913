/* The simulated machine that the stand-in drivers share. The folder $STAND_IN describes it, with a
   line for each device in `cards`: its address, the number of its switch, and its NVLinks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define MOST_CARDS 32
typedef struct { void *dispatch; char pci[16]; int uplink, nvlinks; } card;
static card cards[MOST_CARDS];
static unsigned card_count;

static FILE *open_file(const char *name, int number, const char *mode) {
  char path[4096];
  snprintf(path, sizeof path, number < 0 ? "%s/%s" : "%s/%s-%d", getenv("STAND_IN"), name, number);
  return fopen(path, mode);
}

/* The number in a file of that folder, or 0. */
static int setting(const char *name, int number) {
  int value = 0;
  FILE *file = open_file(name, number, "r");
  if (file) {
    if (fscanf(file, "%i", &value) != 1) value = 0;
    fclose(file);
  }
  return value;
}

__attribute__((constructor)) static void read_cards(void) {
  FILE *file = open_file("cards", -1, "r");
  for (card *next = cards; fscanf(file, "%15s %d %d", next->pci, &next->uplink, &next->nvlinks) == 3; next++) card_count++;
  fclose(file);
}

/* Without persistence mode, the driver takes `slow-start` milliseconds for each card, unless some
   process still holds it. Each such start adds a line to `starts`. */
static void start_driver(void) {
  static FILE *held;
  if (held || !setting("slow-start", -1)) return;
  held = open_file("driver", -1, "ae");
  if (!flock(fileno(held), LOCK_EX | LOCK_NB)) {
    usleep(1000 * card_count * setting("slow-start", -1));
    FILE *starts = open_file("starts", -1, "a");
    fputs("start\n", starts);
    fclose(starts);
  }
  flock(fileno(held), LOCK_SH);
}

static int card_at(const char *pci) {
  for (unsigned i = 0; i < card_count; i++) {
    if (!strcmp(cards[i].pci, pci)) return i;
  }
  return -1;
}

/* The file `staged-N` names the card, counted from 1, that card N cannot reach directly. */
static int direct(int a, int b) { return setting("staged", a) != b + 1 && setting("staged", b) != a + 1; }
