// Reads the pack of types_items.json as a game would.
#include <cassert>
#include <cstdio>

#define slots
#include "items.hpp"

using namespace game;
using namespace std::chrono_literals;

static_assert(static_cast<int>(Rarity::kRare) == 5 && static_cast<int>(Slot::kUnset) == -2);
static_assert(static_cast<unsigned>(ElementFlags::kAir | ElementFlags::kIce) == (1u << 30 | 2));

int main(int, char** argv) {
  PackFile pack;
  Potion tonic;
  assert(pack.Load(argv[1]) == PackStatus::kOk && pack.Get(items::kTonic).Read(tonic));
  const Goods& goods = tonic;
  assert(goods.name == "tonic" && goods.price == 30 && goods.slot == Slot::kUnset && goods.icon == "ui/tonic.png");

  assert(tonic.effects[0]->type() == EffectType::kHeal && std::get<EffectHeal>(tonic.effects[0]->value).amount == 5);
  const auto* buff = std::get_if<EffectBuff>(&tonic.effects[1]->value);
  assert(buff && buff->lasts == 90s && buff->then->type() == EffectType::kAll && buff->on.value_() == TargetValue::kArea);
  assert(tonic.signal.slots_() == SignalSlots::kSignal);

  assert(tonic.from == tonic.sales.at(7) && tonic.from->time_since_epoch() == 1798243200s && tonic.lasts == -90min - 500ms);
  assert(tonic.until->time_since_epoch() == 253402300799s + 123456us && tonic.waits.at(0) == 4005006ns);
  assert(HasFlags(tonic.immune, ElementFlags::kAir) && !HasFlags(tonic.immune, ElementFlags::kAir | ElementFlags::kIce));
  assert(tonic.lore.In("pt-br") == "Amargo" && tonic.lore.at("de") == "Bitter!");

  Settings settings;
  World world;
  assert(ReadSingle(pack, settings) && settings.max_level == 60 && ReadSingle(pack, world) && world.seed == 42);
  assert(!ReadSingle(PackFile(), world) && !pack.Get(items::kRope).Read(tonic));
  std::printf("ok");
}
