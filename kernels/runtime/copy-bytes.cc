#include <string.h>

#include "commands/bytes.gen.h"

namespace tfn {

TFN_KERNEL(CopyBytes) {
  memcpy(context.Get<uint8_t>(c.to), context.Get<uint8_t>(c.from), c.byte_count);
}

}  // namespace tfn
