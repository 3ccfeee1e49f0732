namespace pack_detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr std::size_t kMaxName = 1024;

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr u32 rotate32(u32 x, int n) { return x << n | x >> (32 - n); }
constexpr u64 rotate64(u64 x, int n) { return x << n | x >> (64 - n); }

// The high 64 bits of a product.
constexpr u64 high(u64 a, u64 b) {
  const u64 a0 = a & 0xffffffff, a1 = a >> 32, b0 = b & 0xffffffff, b1 = b >> 32;
  const u64 middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + (middle & 0xffffffff)) >> 32);
}

// Bytes as a hash reads them: in lower case if they are folded, and zero past the end.
struct input {
  std::string_view text;
  bool folded;

  constexpr u32 byte(std::size_t i) const {
    return i < text.size() ? static_cast<unsigned char>(folded ? lower(text[i]) : text[i]) : 0u;
  }
  constexpr u32 word32(std::size_t i) const { return byte(i) | byte(i + 1) << 8 | byte(i + 2) << 16 | byte(i + 3) << 24; }
  constexpr u64 word64(std::size_t i) const { return word32(i) | u64{word32(i + 4)} << 32; }
};

// XXH3-64 with seed 0, for at most kMaxName bytes.
struct xxh3 {
  static constexpr u64 kPrime1 = 0x9e3779b185ebca87, kPrime2 = 0xc2b2ae3d27d4eb4f, kPrime3 = 0x165667b19e3779f9;
  static constexpr u64 kSecret[] = {
@SECRET@
  };

  static constexpr u64 secret(std::size_t at) {
    return at % 8 == 0 ? kSecret[at / 8] : kSecret[at / 8] >> (at % 8 * 8) | kSecret[at / 8 + 1] << (64 - at % 8 * 8);
  }
  static constexpr u64 fold(u64 a, u64 b) { return a * b ^ high(a, b); }
  static constexpr u64 mix(input in, std::size_t at, std::size_t key) {
    return fold(in.word64(at) ^ secret(key), in.word64(at + 8) ^ secret(key + 8));
  }
  static constexpr u64 finish(u64 h) {
    h = (h ^ h >> 37) * 0x165667919e3779f9;
    return h ^ h >> 32;
  }

  static constexpr u64 sum(input in) {
    const std::size_t n = in.text.size();
    if (n <= 16) return sum_short(in, n);
    if (n > 240) return sum_long(in, n);
    u64 h = n * kPrime1;
    if (n <= 128) {
      for (std::size_t i = 0; 32 * i < n; i++) h += mix(in, 16 * i, 32 * i) + mix(in, n - 16 * i - 16, 32 * i + 16);
      return finish(h);
    }
    for (std::size_t i = 0; i < 8; i++) h += mix(in, 16 * i, 16 * i);
    h = finish(h);
    for (std::size_t i = 8; i < n / 16; i++) h += mix(in, 16 * i, 16 * (i - 8) + 3);
    return finish(h + mix(in, n - 16, 119));
  }

  static constexpr u64 sum_short(input in, std::size_t n) {
    if (n > 8) {
      const u64 a = in.word64(0) ^ secret(24) ^ secret(32), b = in.word64(n - 8) ^ secret(40) ^ secret(48);
      u64 reversed = 0;
      for (int shift = 0; shift < 64; shift += 8) reversed = reversed << 8 | (a >> shift & 0xff);
      return finish(n + reversed + b + fold(a, b));
    }
    if (n > 3) {
      u64 h = (u64{in.word32(0)} << 32 | in.word32(n - 4)) ^ secret(8) ^ secret(16);
      h = (h ^ rotate64(h, 49) ^ rotate64(h, 24)) * 0x9fb21c651e98df25;
      h = (h ^ ((h >> 35) + n)) * 0x9fb21c651e98df25;
      return h ^ h >> 28;
    }
    u64 h = secret(56) ^ secret(64);
    if (n > 0) h = (in.byte(0) << 16 | in.byte(n / 2) << 24 | in.byte(n - 1) | n << 8) ^ ((secret(0) ^ secret(4)) & 0xffffffff);
    h = (h ^ h >> 33) * kPrime2;
    h = (h ^ h >> 29) * kPrime3;
    return h ^ h >> 32;
  }

  static constexpr u64 sum_long(input in, std::size_t n) {
    u64 lanes[] = {0xc2b2ae3d, kPrime1, kPrime2, kPrime3, 0x85ebca77c2b2ae63, 0x85ebca77, 0x27d4eb2f165667c5, 0x9e3779b1};
    const std::size_t last = (n - 1) / 64;
    for (std::size_t stripe = 0; stripe <= last; stripe++) {
      const std::size_t at = stripe < last ? 64 * stripe : n - 64, key = stripe < last ? 8 * stripe : 121;
      for (std::size_t i = 0; i < 8; i++) {
        const u64 word = in.word64(at + 8 * i), keyed = word ^ secret(key + 8 * i);
        lanes[i ^ 1] += word;
        lanes[i] += (keyed & 0xffffffff) * (keyed >> 32);
      }
    }
    u64 h = n * kPrime1;
    for (std::size_t i = 0; i < 8; i += 2) h += fold(lanes[i] ^ secret(11 + 8 * i), lanes[i + 1] ^ secret(19 + 8 * i));
    return finish(h);
  }
};

constexpr u32 crc_step(u32 crc) {
  for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0u);
  return crc;
}

constexpr u32 crc32_ieee(input in) {
  u32 crc = 0xffffffff;
  for (std::size_t i = 0; i < in.text.size(); i++) crc = crc_step(crc ^ in.byte(i));
  return ~crc;
}

constexpr u32 crc32_bzip2(input in) {
  u32 crc = 0xffffffff;
  for (std::size_t i = 0; i < in.text.size(); i++) {
    crc ^= in.byte(i) << 24;
    for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc >> 31 ? 0x04c11db7u : 0u);
  }
  return ~crc;
}

template <class U>
constexpr U fnv(input in, U h, U prime, bool xor_first) {
  for (std::size_t i = 0; i < in.text.size(); i++) h = xor_first ? (h ^ in.byte(i)) * prime : h * prime ^ in.byte(i);
  return h;
}

constexpr u32 joaat(input in) {
  u32 h = 0;
  for (std::size_t i = 0; i < in.text.size(); i++) {
    h += in.byte(i);
    h += h << 10;
    h ^= h >> 6;
  }
  h += h << 3;
  h ^= h >> 11;
  return h + (h << 15);
}

constexpr u32 lookup3(input in) {
  const std::size_t n = in.text.size();
  const u32 start = 0xdeadbeef + static_cast<u32>(n);
  const int mixing[] = {4, 6, 8, 16, 19, 4}, closing[] = {14, 11, 25, 16, 4, 14, 24};
  u32 v[] = {start, start, start};
  for (std::size_t at = 0; at < n; at += 12) {
    for (std::size_t i = 0; i < 3; i++) v[i] += in.word32(at + 4 * i);
    for (int i = 0; n - at > 12 && i < 6; i++) {
      v[i % 3] = (v[i % 3] - v[(i + 2) % 3]) ^ rotate32(v[(i + 2) % 3], mixing[i]);
      v[(i + 2) % 3] += v[(i + 1) % 3];
    }
  }
  for (int i = 0; n > 0 && i < 7; i++) v[(i + 2) % 3] = (v[(i + 2) % 3] ^ v[(i + 1) % 3]) - rotate32(v[(i + 1) % 3], closing[i]);
  return v[2];
}

inline constexpr std::string_view kAlgorithms[] = {"xxh3", "fnv1a64", "crc32", "crc32-bzip2", "fnv1", "fnv1a", "lookup3", "joaat"};

template <std::size_t N>
constexpr int index_in(const std::string_view (&list)[N], std::string_view text) {
  for (std::size_t i = 0; i < N; i++) {
    if (list[i] == text) return static_cast<int>(i);
  }
  return -1;
}

struct hasher {
  int algorithm;  // in kAlgorithms
  bool folded;

  constexpr bool narrow() const { return algorithm > 1; }

  constexpr u64 sum(std::string_view name) const {
    if (name.size() > kMaxName) return 0;
    for (char c : name) {
      if (folded && static_cast<unsigned char>(c) >= 0x80) return 0;
    }
    const input in{name, folded};
    switch (algorithm) {
      case 0: return xxh3::sum(in);
      case 1: return fnv<u64>(in, 0xcbf29ce484222325, 0x100000001b3, true);
      case 2: return crc32_ieee(in);
      case 3: return crc32_bzip2(in);
      case 4: return fnv<u32>(in, 0x811c9dc5, 0x1000193, false);
      case 5: return fnv<u32>(in, 0x811c9dc5, 0x1000193, true);
      case 6: return lookup3(in);
      case 7: return joaat(in);
      default: return 0;
    }
  }
};

inline constexpr hasher kOwnHasher{index_in(kAlgorithms, "@ALGORITHM@"), @FOLDED@};

}  // namespace pack_detail

// Returns the hash of a name as the constants have it, at compile time too. Where
// letter case is ignored, a name that is not ASCII gives zero: use its constant.
constexpr StringHash HashName(std::string_view name) { return pack_detail::kOwnHasher.sum(name); }
