// The same client as client.cs, in C++.
#include <iostream>
#include <sstream>

#include "items.hpp"

using namespace game;

struct Client {
  const PackFile& pack;
  std::ostringstream out{};

  // An absent item or one of another kind gives false. A value that does not fit is also printed.
  template <class T>
  bool Read(PackItem item, T& into) {
    std::string error;
    const bool ok = item.Read(into, &error);
    if (error.find("does not fit") != std::string::npos) out << "refused: " << error;
    return ok;
  }

  void Show(const Goods& g) {
    out << g.id << ' ' << g.price << ' ' << (g.rarity == Rarity::kRare ? "rare=" : "other=") << static_cast<int>(g.rarity) << ' ' << g.weight << ' ' << +g.stack << ' '
        << (pack.ById(g.id).hash() == g.hash) << ';';
  }

  void Show(const Weapon& w) {
    Weapon upgrade;
    out << w.upgrade << ' ' << Read(pack.Get(w.upgrade), upgrade) << ' ' << static_cast<int>(w.elements) << ' ';
    for (const Part& part : w.recipe) out << part.item << '*' << +part.count << ' ';
    for (auto [element, n] : w.resists) out << static_cast<int>(element) << ':' << +n << ' ';
    for (auto [level, cost] : w.costs) out << +level << ':' << cost << ' ';
    for (const Effect& effect : w.effects) {
      if (auto heal = std::get_if<EffectHeal>(&effect.value)) out << "heal " << heal->amount << ' ';
      if (auto buff = std::get_if<EffectBuff>(&effect.value)) out << "buff " << buff->lasts.count() << ' ';
    }
    const auto extra = std::get_if<std::string>(&w.extra.value);
    out << (w.since ? w.since->time_since_epoch().count() : -1) << ' ' << w.icon << ' ' << w.spare << ' ' << (extra ? *extra : "?") << ';';
  }

  void Show(const Shop& shop) { out << "slot " << +shop.slot << ';'; }

  template <class T>
  void ShowAs(PackItem item) {
    T value;
    if (Read(item, value)) return Show(value);
    out << "none;";
  }

  std::string Line() {
    for (StringHash hash : {items::kOre, items::kGem, items::kSword, items::kAxe}) {
      ShowAs<Goods>(pack.Get(hash));
      ShowAs<Weapon>(pack.Get(hash));
    }
    pack.ForEach("shop", [&](PackItem item) { ShowAs<Shop>(item); });
    ShowAs<Shop>(pack.Get(items::kSecond));
    Settings settings;
    out << ReadSingle(pack, settings) << ' ';
    out << +settings.level;
    pack.ForEach("settings", [&](PackItem) { out << '.'; });
    pack.ForEach([&](PackItem item) {
      Goods goods;
      Weapon weapon;
      AnyItem any;
      Read(item, goods), Read(item, weapon), Read(item, any);
    });
    return out.str();
  }
};

int main(int count, char** paths) {
  for (int i = 1; i < count; i++) {
    PackFile pack;
    const PackStatus status = pack.Load(paths[i]);
    std::cout << (status == PackStatus::kOk ? Client{pack}.Line() : PackMessage(status)) << '\n';
  }
}
