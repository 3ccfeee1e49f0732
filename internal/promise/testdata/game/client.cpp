// This program was written against the C++ that the first release generates. It prints client.txt.
#include <iostream>

#include "items.hpp"

using namespace game;

static_assert(HashName("IRON_SWORD") == items::kIronSword);

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) {
    PackFile pack;
    if (auto status = pack.Load(argv[i]); status != PackStatus::kOk) return std::cout << PackMessage(status), 1;
    int listed = 0;
    pack.ForEach([&](PackItem) { listed++; });
    std::cout << pack.size() << ' ' << listed << ' ' << pack.data_version() << ' ' << pack.MatchesConstants() << '\n';

    Weapon w;
    Material tin;
    std::string error;
    const PackItem sword = pack.Get(items::kIronSword), bar = pack.Lookup("TIN_BAR");
    if (!sword.Read(w, &error) || !bar.Read(tin, &error)) return std::cout << error, 1;
    std::cout << '[' << w.name << "] " << w.price << ' ' << w.weight * 2 << ' ' << static_cast<int>(w.rarity) << ' ' << (w.script == Text::kPlain) << ' '
              << (w.upgrade == pack.ById(2).hash()) << ' ' << (w.recipe[0].item == tin.hash) << ' ' << +w.recipe[0].count << ' '
              << w.jobs[WeaponJobsKey::kKnight] << ' ' << w.damage->low << ' ' << (w.shelf == items::kShelfTop) << '\n';
    std::cout << sword.kind() << ' ' << sword.Label("de-AT") << ' ' << sword.HasTag("metal") << ' ' << sword.tags().size() << ' '
              << sword.fields()["sell"].AsInt().value_or(0) << ' ' << sword.Read(tin) << ' ' << !pack.Lookup("rust") << ' ' << !pack.Lookup("blade") << '\n';
    bar.Read(tin);
    std::cout << std::get<std::uint64_t>(std::get<AnyValue::List>(tin.extra.value)[2].value);
    for (auto [lang, label] : bar.labels()) std::cout << ' ' << lang.AsString().value_or("") << '=' << label.AsString().value_or("");
    std::cout << '\n';
  }
}
