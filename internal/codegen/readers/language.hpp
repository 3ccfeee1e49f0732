namespace pack_detail {

// Whether two tags differ at most in case and separators.
inline bool same_language(std::string_view a, std::string_view b) {
  const auto plain = [](char c) { return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  for (std::size_t i = 0; i < a.size() && i < b.size(); i++) {
    if (plain(a[i]) != plain(b[i])) return false;
  }
  return a.size() == b.size();
}

// Asks find for each language that can serve for one, best first, until it gives a text.
template <class Find>
std::optional<std::string_view> fall_back(std::string_view language, Find find) {
  static constexpr std::string_view kScripts[][4] = {{"zh-hans", "zh-cn", "zh-sg", ""}, {"zh-hant", "zh-tw", "zh-hk", "zh-mo"}};
  std::size_t script = same_language(language, "zh") ? 0 : 2;
  while (!language.empty()) {
    if (const auto text = find(language)) return text;
    for (std::size_t i = 0; i < 2; i++) {
      for (const std::string_view tag : kScripts[i]) script = same_language(language, tag) ? i : script;
    }
    const std::size_t cut = language.find_last_of("-_");
    language = language.substr(0, cut == std::string_view::npos ? 0 : cut);
  }
  for (std::size_t i = 0; script < 2 && i < 4 && !kScripts[script][i].empty(); i++) {
    if (const auto text = find(kScripts[script][i])) return text;
  }
  return find("en");
}

}  // namespace pack_detail
