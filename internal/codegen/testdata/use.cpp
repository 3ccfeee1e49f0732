#include "items.hpp"

static_assert(game::items::kIronSword == 0x7feecebea66bc9ab);

game::Weapon Make() {
  game::Weapon w;
  w.hash = game::items::k鉄の剣;
  w.rarity = game::Rarity::kVeryRare;
  w.recipe.push_back({game::items::kIronSword, 3, false});
  w.jobs[game::WeaponJobsKey::kMage] = true;
  w.stats.emplace().speed = 1.5f;
  w.extra.value = game::AnyValue::Map{{"a", game::AnyValue{true}}};
  w.tree = std::make_shared<game::Tree>();
  w.tree->leaf.emplace().up = nullptr;
  return w;
}
