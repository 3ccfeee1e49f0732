  // The names are those of the bits, from the lowest. An unused bit has an empty one.
  template <class T, std::size_t N>
  bool flags(PackValue v, const std::string_view (&names)[N], T& out) {
    if (v.type() != PackType::kList) return false;
    std::size_t place = 0;
    for (const auto& entry : v) {
      const int bit = index_in(names, entry.value.AsString().value_or(""));
      if (bit < 0 || names[bit].empty()) return under(std::to_string(place));
      out = out | static_cast<T>(std::uint64_t{1} << bit);
      place++;
    }
    return true;
  }
