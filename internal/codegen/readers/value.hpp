// kInvalid stands for a value that is absent, or whose bytes are malformed.
enum class PackType { kInvalid, kNull, kBool, kInt, kUint, kFloat, kString, kBytes, kReference, kList, kMap };

// A value inside a pack, read in place. It is valid as long as the pack's bytes are.
class PackValue {
 public:
  struct Entry;
  class Iterator;

  PackValue() = default;

  // Reads the start of MessagePack data.
  explicit PackValue(std::string_view data) : rest_(data) {
    if (!Take(1)) return;
    const auto code = static_cast<unsigned>(number_);
    if (code < 0x80 || code >= 0xe0) {
      Signed(1);
    } else if (code < 0xc0) {
      number_ = code & (code < 0xa0 ? 0x0f : 0x1f);
      Sized(code < 0x90 ? PackType::kMap : code < 0xa0 ? PackType::kList : PackType::kString);
    } else {
      Coded(code);
    }
  }

  PackType type() const { return type_; }
  explicit operator bool() const { return type_ != PackType::kInvalid; }

  // The number of entries of a list or map, and else zero.
  std::size_t size() const { return type_ == PackType::kList || type_ == PackType::kMap ? static_cast<std::size_t>(number_) : 0; }

  // Each of these is empty unless the value is of that sort and fits exactly.
  std::optional<bool> AsBool() const { return When(type_ == PackType::kBool, number_ != 0); }
  std::optional<std::string_view> AsString() const { return When(type_ == PackType::kString, text_); }
  std::optional<StringHash> AsReference() const { return When(type_ == PackType::kReference, number_); }

  std::optional<std::int64_t> AsInt() const {
    if (type_ != PackType::kFloat) return When(type_ == PackType::kInt, static_cast<std::int64_t>(number_));
    const double f = *AsDouble();
    if (!(f >= -0x1p63 && f < 0x1p63)) return std::nullopt;
    return When(static_cast<double>(static_cast<std::int64_t>(f)) == f, static_cast<std::int64_t>(f));
  }

  std::optional<std::uint64_t> AsUint() const {
    if (type_ == PackType::kUint) return number_;
    const std::int64_t n = AsInt().value_or(-1);
    return When(n >= 0, static_cast<std::uint64_t>(n));
  }

  std::optional<double> AsDouble() const {
    if (type_ == PackType::kFloat) {
      double f;
      std::memcpy(&f, &number_, sizeof f);
      return f;
    }
    if (type_ == PackType::kInt) {
      const auto n = static_cast<std::int64_t>(number_);
      const auto f = static_cast<double>(n);
      return When(f < 0x1p63 && static_cast<std::int64_t>(f) == n, f);
    }
    const auto f = static_cast<double>(number_);
    return When(type_ == PackType::kUint && f < 0x1p64 && static_cast<std::uint64_t>(f) == number_, f);
  }

  // The value under a key of a map, or at a place in a list.
  PackValue operator[](std::string_view key) const;
  PackValue operator[](std::size_t place) const;

  // for (auto [key, value] : list_or_map). A list's entries have no key.
  Iterator begin() const;
  Iterator end() const;

 private:
  friend class PackItem;

  template <class T>
  static std::optional<T> When(bool ok, T value) {
    return ok ? std::optional<T>(value) : std::nullopt;
  }

  // Reads a big-endian number.
  bool Take(std::size_t bytes) {
    if (bytes > rest_.size()) return false;
    number_ = 0;
    for (std::size_t i = 0; i < bytes; i++) number_ = number_ << 8 | static_cast<unsigned char>(rest_[i]);
    rest_.remove_prefix(bytes);
    return true;
  }

  void Signed(std::size_t bytes) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * bytes - 1);
    number_ = (number_ ^ sign) - sign;
    type_ = PackType::kInt;
  }

  // Accepts number_ as a length, if that many bytes remain.
  void Sized(PackType as) {
    if (number_ > rest_.size()) return;
    type_ = as;
    if (as == PackType::kList || as == PackType::kMap) return;
    text_ = rest_.substr(0, static_cast<std::size_t>(number_));
    rest_.remove_prefix(text_.size());
  }

  void Coded(unsigned code) {
    static constexpr unsigned char kOperand[] = {0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 4, 8, 1, 2, 4, 8,
                                                 1, 2, 4, 8, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4};
    const std::size_t operand = kOperand[code - 0xc0];
    if (!Take(operand)) return;
    switch (code) {
      case 0xc0: type_ = PackType::kNull; break;
      case 0xc2: case 0xc3: type_ = PackType::kBool; number_ = code & 1; break;
      case 0xc4: case 0xc5: case 0xc6: Sized(PackType::kBytes); break;
      case 0xc7: case 0xc8: case 0xc9: Reference(number_); break;
      case 0xcb: type_ = PackType::kFloat; break;
      case 0xcc: case 0xcd: case 0xce: case 0xcf: type_ = number_ >> 63 ? PackType::kUint : PackType::kInt; break;
      case 0xd0: case 0xd1: case 0xd2: case 0xd3: Signed(operand); break;
      case 0xd7: Reference(8); break;
      case 0xd8: Reference(16); break;
      case 0xd9: case 0xda: case 0xdb: Sized(PackType::kString); break;
      case 0xdc: case 0xdd: Sized(PackType::kList); break;
      case 0xde: case 0xdf: Sized(PackType::kMap); break;
      default: break;
    }
  }

  // Extension 1: a hash, then perhaps a name.
  void Reference(std::uint64_t length) {
    if (length < 8 || length >= rest_.size() || !Take(1) || number_ != 1 || !Take(8)) return;
    rest_.remove_prefix(static_cast<std::size_t>(length - 8));
    type_ = PackType::kReference;
  }

  // The value that follows this one and all that is in it.
  PackValue Next() const {
    PackValue at = *this;
    for (std::uint64_t left = 1; left > 0 && at; left--) {
      left += std::uint64_t{at.size()} * (at.type_ == PackType::kMap ? 2 : 1);
      at = PackValue(at.rest_);
    }
    return at;
  }

  PackValue Unwrapped() const { return type_ == PackType::kBytes ? PackValue(text_) : PackValue(); }

  PackType type_ = PackType::kInvalid;
  std::uint64_t number_ = 0;
  std::string_view text_, rest_;
};

struct PackValue::Entry {
  PackValue key, value;
};

class PackValue::Iterator {
 public:
  const Entry& operator*() const { return entry_; }
  bool operator!=(const Iterator& other) const { return left_ != other.left_; }
  Iterator& operator++() {
    if (--left_ > 0) Start(entry_.value.Next());
    return *this;
  }

 private:
  friend class PackValue;
  void Start(PackValue first) { entry_ = keyed_ ? Entry{first, first.Next()} : Entry{PackValue(), first}; }

  Entry entry_;
  std::size_t left_ = 0;
  bool keyed_ = false;
};

inline PackValue::Iterator PackValue::begin() const {
  Iterator it;
  it.left_ = size();
  it.keyed_ = type_ == PackType::kMap;
  if (it.left_ > 0) it.Start(PackValue(rest_));
  return it;
}

inline PackValue::Iterator PackValue::end() const { return Iterator(); }

inline PackValue PackValue::operator[](std::string_view key) const {
  for (const Entry& entry : *this) {
    if (entry.key.AsString() == key) return entry.value;
  }
  return PackValue();
}

inline PackValue PackValue::operator[](std::size_t place) const {
  for (const Entry& entry : *this) {
    if (place-- == 0 && type_ == PackType::kList) return entry.value;
  }
  return PackValue();
}
