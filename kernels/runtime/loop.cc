// Replays a body once for each turn. Only a few pointers change between turns.
#include "commands/loop.gen.h"

namespace tfn {
namespace {

// See `moves` in commands/loop.ts.
struct Move {
  int32_t slot;
  LoopMove kind;
  int32_t amount;
};

class Turns {
 public:
  Turns(const LoopCommand& c, Context& context)
      : c_(c),
        context_(context),
        slots_(context.Get<uint8_t*>(c.table)),
        moves_(reinterpret_cast<const Move*>(c.moves.data())),
        end_(reinterpret_cast<const Move*>(c.moves.end())) {
    for (Index slot = 0; slot < c.buffers.size(); ++slot) slots_[slot] = Base(slot);
  }

  // Points the slots at what the turn reads and writes, given that they stand at the turn before.
  void* const* MoveTo(Index done) {
    const Index left = c_.count - 1 - done, turn = c_.reverse ? left : done;
    for (const Move* move = moves_; move < end_; ++move) {
      const auto [slot, kind, amount] = *move;
      switch (kind) {
        case LoopMove::kCarry:
          slots_[slot] = done == 0 ? Base(slot) : slots_[amount];
          break;
        case LoopMove::kRow:
          slots_[slot] = Base(slot) + turn * amount;
          break;
        case LoopMove::kAlternate:
          slots_[slot] = Base(slot) + (left & 1) * amount;
          break;
        case LoopMove::kNumber:
          *reinterpret_cast<int32_t*>(slots_[slot]) = turn;
          break;
      }
    }
    return reinterpret_cast<void* const*>(slots_);
  }

 private:
  uint8_t* Base(Index slot) const { return context_.Get(c_.buffers[slot]); }

  const LoopCommand& c_;
  Context& context_;
  uint8_t** slots_;
  const Move *moves_, *end_;
};

}  // namespace

TFN_KERNEL(Loop) {
  Turns turns(c, context);
  const Index first = context.resumes() ? context.resumed_turn() : 0;
  if (first > 0) turns.MoveTo(first - 1);
  for (Index done = first; done < c.count; ++done) {
    if (!context.ReplayTurn(c.body.data(), c.commands, turns.MoveTo(done), done)) return;
  }
}

}  // namespace tfn
