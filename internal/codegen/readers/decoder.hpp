namespace pack_detail {

// Fills the generated types. Its names are in lower case so that they hide none of them.
struct decoder {
  static constexpr int kMaxDepth = 65;
  std::string path;  // of the value that did not fit
  int depth = 0;

  // Null leaves out as it is.
  template <class T>
  bool read(PackValue v, T& out) {
    if (v.type() == PackType::kNull) return true;
    const bool ok = ++depth <= kMaxDepth && fill(v, out);
    depth--;
    return ok;
  }

  // Notes, on the way out of a failure, where it was.
  bool under(std::string_view key) {
    path = std::string(key) + (path.empty() ? "" : ".") + path;
    return false;
  }

  template <class From, class To>
  static bool take(const std::optional<From>& from, To& out) {
    if (from) out = static_cast<To>(*from);
    return from && static_cast<From>(out) == *from;
  }

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  bool fill(PackValue v, T& out) {
    return std::is_signed_v<T> ? take(v.AsInt(), out) : take(v.AsUint(), out);
  }
  bool fill(PackValue v, std::uint64_t& out) { return take(v.AsReference(), out) || take(v.AsUint(), out); }
  bool fill(PackValue v, bool& out) { return take(v.AsBool(), out); }
  bool fill(PackValue v, double& out) { return take(v.AsDouble(), out); }
  bool fill(PackValue v, std::string& out) { return take(v.AsString(), out); }

  // A fraction is rounded. An integer must survive, and so must the magnitude.
  bool fill(PackValue v, float& out) {
    const auto f = v.AsDouble();
    if (!f || !(*f > -0x1.ffffffp127 && *f < 0x1.ffffffp127)) return false;
    return take(f, out) || (v.type() == PackType::kFloat && out != 0);
  }

  template <class T>
  bool fill(PackValue v, std::optional<T>& out) {
    out = T();
    return fill(v, *out);
  }

  template <class T>
  bool fill(PackValue v, std::shared_ptr<T>& out) {
    out = std::make_shared<T>();
    return fill(v, *out);
  }

  template <class T>
  bool fill(PackValue v, std::vector<T>& out) {
    if (v.type() != PackType::kList) return false;
    for (const auto& entry : v) {
      T element{};
      if (!read(entry.value, element)) return under(std::to_string(out.size()));
      out.push_back(std::move(element));
    }
    return true;
  }

  template <class K, class T>
  bool fill(PackValue v, std::map<K, T>& out) {
    if (v.type() != PackType::kMap) return false;
    for (const auto& entry : v) {
      K key{};
      if (!fill(entry.key, key) || !read(entry.value, out[key])) return under(entry.key.AsString().value_or("?"));
    }
    return true;
  }

  template <class T, std::size_t N>
  static bool choose(PackValue v, const std::string_view (&values)[N], T& out) {
    const auto text = v.AsString();
    out = static_cast<T>(text ? index_in(values, *text) + 1 : 0);
    return out != T{};
  }

  // Calls field(place among keys, value) for each field that the type has.
  template <std::size_t N, class Field>
  bool record(PackValue v, const std::string_view (&keys)[N], Field field) {
    for (const auto& entry : v) {
      const auto key = entry.key.AsString();
      if (!key || !entry.value) return false;
      if (!field(index_in(keys, *key), entry.value)) return under(*key);
    }
    return v.type() == PackType::kMap;
  }
@TYPES@
};

}  // namespace pack_detail

template <class T>
bool PackItem::Read(T& out, std::string* error) const {
  pack_detail::decoder decoder;
  T fresh{};
  const bool wanted = *this && decoder.takes(kind(), fresh);
  if (wanted && decoder.read(fields(), fresh)) {
    fresh.name = name();
    fresh.hash = hash_;
    out = std::move(fresh);
    return true;
  }
  if (error && !*this) {
    *error = "no such item";
  } else if (error && !wanted) {
    *error = "item " + name() + " is of another kind, \"" + std::string(kind()) + "\"";
  } else if (error) {
    *error = "item " + name() + ": field " + decoder.path + " does not fit its type: generate the code again";
  }
  return false;
}
