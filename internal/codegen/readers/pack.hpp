// An item of a pack, or none. It is valid as long as the pack's bytes are.
class PackItem {
 public:
  explicit operator bool() const { return hash_ != 0; }

  // The hash of the item's current name.
  StringHash hash() const { return hash_; }

  // The name, or the hash as text if the pack has no names.
  std::string name() const {
    std::string text(record_[kName].AsString().value_or(""));
    if (!text.empty()) return text;
    text = "0x";
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[hash_ >> shift & 15];
    return text;
  }

  std::string_view kind() const { return record_[kKind].AsString().value_or(""); }
  PackValue fields() const { return record_[kFields].Unwrapped(); }
  PackValue tags() const { return record_[kTags].Unwrapped(); }
  PackValue labels() const { return record_[kLabels].Unwrapped(); }
  std::optional<std::int64_t> id() const { return flags() & kHasId ? extra()[kId].AsInt() : std::nullopt; }

  bool HasTag(std::string_view tag) const {
    for (const auto& entry : tags()) {
      if (entry.value.AsString() == tag) return true;
    }
    return false;
  }

  // The display name. It falls back from "pt-BR" to "pt", to "en", to the first label, and from "zh-CN" to "zh-Hans". With no label it is "".
  std::string_view Label(std::string_view language) const {
    const auto label = pack_detail::fall_back(language, [this](std::string_view wanted) -> std::optional<std::string_view> {
      for (const auto& entry : labels()) {
        if (pack_detail::same_language(entry.key.AsString().value_or(""), wanted)) return entry.value.AsString().value_or("");
      }
      return std::nullopt;
    });
    return label ? *label : (*labels().begin()).value.AsString().value_or("");
  }

  // Sets out, which has the generated type of a kind. It returns false and leaves
  // out alone if there is no item, it is of another kind, or a value does not fit.
  template <class T>
  bool Read(T& out, std::string* error = nullptr) const;

 private:
  friend class PackFile;
  enum : std::size_t { kFlags, kName, kKind, kFields, kTags, kLabels, kExtra };
  enum : std::size_t { kFingerprint = 2, kId, kRedirects };
  enum : std::uint64_t { kHidden = 3, kHasId = 16 };

  std::uint64_t flags() const { return record_[kFlags].AsUint().value_or(0); }
  PackValue extra() const { return record_[kExtra].Unwrapped(); }

  // The XXH3 of the name that has this 32-bit hash, which may be an old one.
  std::optional<std::uint64_t> FingerprintOf(StringHash wanted) const {
    for (const auto& entry : extra()[kRedirects]) {
      if (entry.value[0].AsUint() == wanted) return entry.value[1].AsUint();
    }
    return extra()[kFingerprint].AsUint();
  }

  StringHash hash_ = 0;
  PackValue record_;
};

enum class PackStatus { kOk, kUnreadable, kNotPack, kDamaged, kTooNew };

inline const char* PackMessage(PackStatus status) {
  switch (status) {
    case PackStatus::kOk: return "the pack is open";
    case PackStatus::kUnreadable: return "the file cannot be read";
    case PackStatus::kNotPack: return "not a pack: make one with itemreg pack. A download may be a web page or other text, so check where it came from";
    case PackStatus::kTooNew: return "the pack was written by a newer itemreg: generate this reader again";
    default: return "the pack is damaged: get it again, or make it anew with itemreg pack";
  }
}

// A file written by itemreg pack. Once it is open, any number of threads may read it.
class PackFile {
 public:
  // Uses data in place, so it must outlive the pack, at any alignment. After a
  // failure the pack is as it was.
  [[nodiscard]] PackStatus Open(const void* data, std::size_t length) {
    PackFile next;
    next.data_ = std::string_view(static_cast<const char*>(data), length);
    const PackStatus status = next.Parse();
    if (status == PackStatus::kOk) *this = next;
    return status;
  }

  // Reads a file into memory that the pack and its copies own.
  [[nodiscard]] PackStatus Load(const std::string& path) {
    const auto bytes = ReadFile(path);
    if (!bytes) return PackStatus::kUnreadable;
    const PackStatus status = Open(bytes->data(), bytes->size());
    if (status == PackStatus::kOk) owned_ = bytes;
    return status;
  }

  enum class PatchStatus { kOk, kUnreadable, kNotPatch, kDamaged, kTooNew, kWrongBase };

  // Applies a file written by itemreg patch, after which the pack answers as the new one
  // would, and takes the next patch. It keeps nothing of data. Copies of the pack, and items
  // from before, stay as they were; so does the pack after a failure.
  [[nodiscard]] PatchStatus Patch(const void* data, std::size_t length);
  [[nodiscard]] PatchStatus LoadPatch(const std::string& path);

  // The hash may be that of an old name.
  PackItem Get(StringHash hash) const { return Find(&PackFile::hashes_, hash); }

  PackItem ById(std::int64_t id) const { return Find(&PackFile::ids_, static_cast<std::uint64_t>(id)); }

  // Takes what Hash does, or a hash as 0x text.
  PackItem Lookup(std::string_view name) const {
    if (const auto written = ParseHash(name)) return Get(*written);
    const StringHash hash = Hash(name);
    const PackItem item = Get(hash);
    return !item || !hasher_.narrow() || item.FingerprintOf(hash) == pack_detail::xxh3::sum({name, hasher_.folded}) ? item : PackItem();
  }

  // Is HashName with the pack's own algorithm.
  StringHash Hash(std::string_view name) const { return hasher_.sum(name); }

  // Tells whether the pack hashes names as the generated constants do.
  bool MatchesConstants() const {
    return hasher_.algorithm == pack_detail::kOwnHasher.algorithm && hasher_.folded == pack_detail::kOwnHasher.folded;
  }

  std::size_t size() const { return items_; }
  std::int64_t data_version() const { return data_version_; }

  // Calls visit(PackItem) for every item, in the order of their hashes.
  template <class Visit>
  void ForEach(Visit visit) const {
    if (base_) {
      for (const PackItem& item : Merged()) visit(item);
      return;
    }
    for (std::size_t at = entries_; const PackItem item = ItemAt(at); at += kEntryHead + Size(at + 8)) {
      if (!(item.flags() & PackItem::kHidden)) visit(item);
    }
  }

  // Calls visit(PackItem) for every item of a kind: in the order of its sources if
  // the schema declares it as ordered, and else in that of their hashes.
  template <class Visit>
  void ForEach(std::string_view kind, Visit visit) const {
    const std::string_view order = Blob("order:" + std::string(kind));
    const auto offer = [&](PackItem item) {
      if (item && item.kind() == kind) visit(item);
    };
    if (order.empty()) ForEach(offer);
    for (std::size_t at = 0; at + 8 <= order.size(); at += 8) {
      StringHash hash = 0;
      for (char c : order.substr(at, 8)) hash = hash << 8 | static_cast<unsigned char>(c);
      offer(Get(hash));
    }
  }

 private:
  static constexpr std::size_t kHeader = 16, kPatchHeader = 40, kChecksum = 4, kFooter = 8, kPilot = 8, kSlot = 12, kEntryHead = 16;
  static constexpr std::size_t kOffsetMask = 0x7fffffff;
  static constexpr std::int32_t kMaxSize = 0x7fffffff;

  struct Index {
    std::size_t start = 0, pilots = 0, slot_count = 0;
    std::uint64_t size() const { return std::uint64_t{pilots} * kPilot + std::uint64_t{slot_count} * kSlot; }
    bool valid() const { return slot_count > 0 && pilots > 0 && (pilots & (pilots - 1)) == 0; }
  };

  static std::shared_ptr<std::vector<char>> ReadFile(const std::string& path) {
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    const std::streamoff length = file.tellg();
    if (length < 0 || length > kMaxSize) return nullptr;
    const auto bytes = std::make_shared<std::vector<char>>(static_cast<std::size_t>(length));
    return file.seekg(0).read(bytes->data(), static_cast<std::streamsize>(length)) ? bytes : nullptr;
  }

  // The caller has checked that the bytes are there.
  std::uint64_t Number(std::size_t at, std::size_t bytes) const {
    std::uint64_t n = 0;
    for (std::size_t i = 0; i < bytes; i++) n = n << 8 | static_cast<unsigned char>(data_[at + (big_ ? i : bytes - 1 - i)]);
    return n;
  }
  std::size_t Size(std::size_t at) const { return static_cast<std::size_t>(Number(at, 4)); }

  // Returns the blob of the metadata that has a name, or nothing.
  std::string_view Blob(std::string_view name) const {
    std::string_view rest = blobs_;
    const auto varint = [&rest] {
      std::size_t n = 0;
      for (int shift = 0; shift < 32 && !rest.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(rest.front());
        rest.remove_prefix(1);
        n |= static_cast<std::size_t>(byte & 127) << shift;
        if (byte < 128) break;
      }
      return n;
    };
    const auto text = [&] {
      const std::size_t length = varint();
      const std::string_view bytes = rest.substr(0, length);
      rest.remove_prefix(bytes.size());
      return bytes;
    };
    for (std::size_t left = varint(); left > 1 && !rest.empty(); left--) {
      const std::string_view key = text(), content = text();
      if (key == name) return content;
    }
    return {};
  }

  static std::uint32_t Checksum(std::string_view bytes) {
    // Row r is for a byte that has r more after it, so that eight go in one step.
    static const struct Table {
      std::uint32_t rows[8][256];
      Table() {
        for (std::uint32_t i = 0; i < 256; i++) {
          for (int r = 0; r < 8; r++) rows[r][i] = pack_detail::crc_step(r > 0 ? rows[r - 1][i] : i);
        }
      }
    } table;
    const auto& t = table.rows;
    const auto* p = reinterpret_cast<const unsigned char*>(bytes.data());
    std::uint32_t crc = 0xffffffff;
    std::size_t left = bytes.size();
    for (; left >= 8; left -= 8, p += 8) {
      crc = t[7][(crc ^ p[0]) & 255] ^ t[6][(crc >> 8 ^ p[1]) & 255] ^ t[5][(crc >> 16 ^ p[2]) & 255] ^ t[4][crc >> 24 ^ p[3]] ^
            t[3][p[4]] ^ t[2][p[5]] ^ t[1][p[6]] ^ t[0][p[7]];
    }
    for (; left > 0; left--, p++) crc = t[0][(crc ^ *p) & 255] ^ crc >> 8;
    return ~crc;
  }

  PackStatus Parse() {
    if (data_.substr(0, 4) != "IRPK") return PackStatus::kNotPack;
    if (data_.size() < kHeader + kFooter || data_.size() > std::size_t{kMaxSize}) return PackStatus::kDamaged;
    if (Number(4, 1) + Number(6, 1) != 255) return PackStatus::kDamaged;
    if (Number(4, 1) > 2) return PackStatus::kTooNew;
    big_ = data_[5] == 'B';
    const std::size_t summed = data_.size() - kChecksum, metadata = Size(12);
    if (data_[4] == 0 || (!big_ && data_[5] != 'L') || data_[7] != 0 || Size(8) != data_.size() ||
        Number(summed, 4) != Checksum(data_.substr(0, summed)) || metadata > (data_.size() - kHeader - kFooter) / 2) {
      return PackStatus::kDamaged;
    }
    stamp_ = {data_.size(), Size(kHeader + metadata - kChecksum), Size(summed)};
    data_.remove_suffix(metadata + kFooter);

    // After the archive's own header: a version, the algorithm, and 34 bytes of fixed size.
    std::size_t at = kHeader + 16;
    if (metadata < 18 || data_.substr(kHeader, 4) != "IRAR") return PackStatus::kDamaged;
    if (Number(kHeader + 4, 1) > 1 || Number(at, 1) > 1) return PackStatus::kTooNew;
    const auto letters = static_cast<std::size_t>(Number(at + 1, 1));
    if (metadata < 18 + letters + 34) return PackStatus::kDamaged;
    hasher_.algorithm = pack_detail::index_in(pack_detail::kAlgorithms, data_.substr(at + 2, letters));
    if (hasher_.algorithm < 0) return PackStatus::kTooNew;
    at += 2 + letters;
    hasher_.folded = data_[at] == 0;
    data_version_ = static_cast<std::int64_t>(Number(at + 2, 8));
    items_ = Size(at + 10);
    if (at + 38 + kChecksum < kHeader + metadata) blobs_ = data_.substr(at + 38, kHeader + metadata - at - 38 - kChecksum);
    hashes_ = {kHeader + metadata, Size(at + 18), Size(at + 22)};
    ids_ = {0, Size(at + 26), Size(at + 30)};
    if (!hashes_.valid() || !ids_.valid() || items_ > Size(at + 14) ||
        hashes_.size() + ids_.size() + Number(at + 14, 4) * kEntryHead > data_.size() - hashes_.start) {
      return PackStatus::kDamaged;
    }
    ids_.start = hashes_.start + static_cast<std::size_t>(hashes_.size());
    entries_ = ids_.start + static_cast<std::size_t>(ids_.size());
    return PackStatus::kOk;
  }

  // Returns the offset that an index has for a number, or zero.
  std::size_t OffsetOf(const Index& index, std::uint64_t number) const {
    if (index.slot_count == 0) return 0;
    std::uint64_t key = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    key = (key ^ key >> 27) * 0x94d049bb133111eb;
    key ^= key >> 31;
    const std::uint64_t pilot = Number(index.start + static_cast<std::size_t>(key & (index.pilots - 1)) * kPilot, 8);
    const std::size_t slot = index.start + index.pilots * kPilot + static_cast<std::size_t>(pack_detail::high(key * pilot, index.slot_count)) * kSlot;
    return Number(slot, 8) == number ? Size(slot + 8) & kOffsetMask : 0;
  }

  PackItem Find(Index PackFile::*index, std::uint64_t number) const {
    for (const PackFile* layer = this; layer; layer = layer->base_.get()) {
      if (const std::size_t at = layer->OffsetOf(layer->*index, number)) return layer->ItemAt(at);
    }
    return PackItem();
  }

  bool HasEntry(std::size_t at) const {
    return at >= entries_ && at <= data_.size() && data_.size() - at >= kEntryHead && Size(at + 8) <= data_.size() - at - kEntryHead;
  }

  PackItem ItemAt(std::size_t at) const {
    PackItem item;
    if (HasEntry(at)) {
      item.hash_ = Number(at, 8);
      item.record_ = PackValue(data_.substr(at + kEntryHead, Size(at + 8)));
    }
    return item;
  }

  static std::optional<StringHash> ParseHash(std::string_view text) {
    if (text.size() < 3 || text.size() > 18 || text[0] != '0' || pack_detail::lower(text[1]) != 'x') return std::nullopt;
    StringHash hash = 0;
    for (char c : text.substr(2)) {
      const std::size_t digit = std::string_view("0123456789abcdef").find(pack_detail::lower(c));
      if (digit == std::string_view::npos) return std::nullopt;
      hash = hash << 4 | digit;
    }
    return hash;
  }

  bool RunSteps(const PackFile& patch, std::vector<char>& overlay) const;
  std::string_view RecordOf(StringHash hash) const;
  std::vector<PackItem> Merged() const;

  // With a patch, all other members are those of its overlay, except for items_ and stamp_.
  std::shared_ptr<const PackFile> base_;
  struct Stamp {
    std::size_t length = 0, metadata_sum = 0, sum = 0;
  } stamp_;

  std::shared_ptr<const std::vector<char>> owned_;
  std::string_view data_;  // up to the end of the entries
  std::string_view blobs_;
  pack_detail::hasher hasher_ = pack_detail::kOwnHasher;
  Index hashes_, ids_;
  std::size_t entries_ = 0, items_ = 0;
  std::int64_t data_version_ = 0;
  bool big_ = false;
};
