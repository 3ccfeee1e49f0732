  // An integer key is stored as decimal text. A reference has the type of one, but is not text.
  template <class K, class T>
  bool numbered(PackValue v, std::map<K, T>& out) {
    if (v.type() != PackType::kMap) return false;
    for (const auto& entry : v) {
      K key{};
      const std::string_view text = entry.key.AsString().value_or("?");
      const auto parsed = std::from_chars(text.data(), text.data() + text.size(), key);
      const bool known = (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size()) || fill(entry.key, key);
      if (!known || !read(entry.value, out[key])) return under(text);
    }
    return true;
  }
