/* The operations, written once over the primitives of the file that includes this one. */

#include <math.h>
#include <string.h>

enum { PANEL = 2 * LANES, SPAN_VECTORS = SPAN / LANES };

/* A loop of constant length that is unrolled, so that the arrays which it indexes stay in registers. */
#define EACH(index, count) _Pragma("GCC unroll 16") for (int index = 0; index < (count); index++)

#include "functions.h"

#include "attention.h"
#include "product.h"
#include "rows.h"

static const Operations operations = {
    .tile_rows = TILE_ROWS,
    .panel = PANEL,
    .multiply = multiply,
    .embed = embed,
    .normalise = normalise,
    .activate = activate,
    .activate_in_place = activate_in_place,
    .mix = mix,
    .attend = attend,
    .pair = pair,
    .choose = choose,
    .confidence = confidence,
};
