// The translations of a text, by language.
struct @TEXT@ : std::map<std::string, std::string> {
  // It falls back from "pt-BR" to "pt", to "en", to the first language. An empty translation counts as none.
  std::string_view In(std::string_view language) const {
    for (std::string wanted = plain(language);;) {
      for (const auto& entry : *this) {
        if (!entry.second.empty() && plain(entry.first) == (wanted.empty() ? "en" : wanted)) return entry.second;
      }
      if (wanted.empty()) break;
      const std::size_t cut = wanted.rfind('-');
      wanted.resize(cut == std::string::npos ? 0 : cut);
    }
    for (const auto& entry : *this) {
      if (!entry.second.empty()) return entry.second;
    }
    return {};
  }

 private:
  static std::string plain(std::string_view language) {
    std::string text(language);
    for (char& c : text) c = c == '_' ? '-' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
  }
};
