#include <string.h>

#include "commands/bytes.gen.h"

namespace tfn {

TFN_KERNEL(CopyBytes) {
  memcpy(context.Get<uint8_t>(c.to), context.Get<uint8_t>(c.from),
         static_cast<uint32_t>(c.byte_count));
}

}  // namespace tfn
