// The translations of a text, by language.
struct @TEXT@ : std::map<std::string, std::string> {
  // It falls back from "pt-BR" to "pt", to "en", to the first language, and from "zh-CN" to "zh-Hans". An empty translation counts as none.
  std::string_view In(std::string_view language) const {
    const auto text = pack_detail::fall_back(language, [this](std::string_view wanted) -> std::optional<std::string_view> {
      for (const auto& entry : *this) {
        if (!entry.second.empty() && pack_detail::same_language(entry.first, wanted)) return entry.second;
      }
      return std::nullopt;
    });
    if (text) return *text;
    for (const auto& entry : *this) {
      if (!entry.second.empty()) return entry.second;
    }
    return {};
  }
};
