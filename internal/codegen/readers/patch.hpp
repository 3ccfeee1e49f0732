inline const char* PackMessage(PackFile::PatchStatus status) {
  switch (status) {
    case PackFile::PatchStatus::kOk: return "the patch is applied";
    case PackFile::PatchStatus::kUnreadable: return "the file cannot be read";
    case PackFile::PatchStatus::kNotPatch: return "not a patch: make one with itemreg patch. A download may be a web page or other text, so check where it came from";
    case PackFile::PatchStatus::kTooNew: return "the patch was written by a newer itemreg: generate this reader again";
    case PackFile::PatchStatus::kWrongBase: return "the patch is for another pack: use the pack that it was made from, or get the new pack";
    default: return "the patch is damaged: get it again, or make it anew with itemreg patch";
  }
}

inline PackFile::PatchStatus PackFile::LoadPatch(const std::string& path) {
  const auto bytes = ReadFile(path);
  return bytes ? Patch(bytes->data(), bytes->size()) : PatchStatus::kUnreadable;
}

// A patch builds a small pack, the overlay, which is then asked before its base.
inline PackFile::PatchStatus PackFile::Patch(const void* data, std::size_t length) {
  PackFile patch;  // only to read its numbers, which are little-endian
  patch.data_ = std::string_view(static_cast<const char*>(data), length);
  if (patch.data_.substr(0, 4) != "IRPT") return PatchStatus::kNotPatch;
  if (length < kPatchHeader + kChecksum || patch.Number(4, 1) + patch.Number(6, 1) != 255) return PatchStatus::kDamaged;
  if (patch.Number(4, 1) > 1) return PatchStatus::kTooNew;
  const std::size_t summed = length - kChecksum;
  if (patch.data_.substr(4, 2) != "\1L" || patch.data_[7] != 0 || patch.Size(8) != length || patch.Size(summed) != Checksum(patch.data_.substr(0, summed))) {
    return PatchStatus::kDamaged;
  }
  if (patch.Size(16) != stamp_.length || patch.Size(20) != stamp_.metadata_sum || patch.Size(24) != stamp_.sum) return PatchStatus::kWrongBase;
  if (patch.Size(12) > std::size_t{kMaxSize} || patch.Size(12) > 2 * (std::uint64_t{length} + stamp_.length)) return PatchStatus::kDamaged;

  patch.data_.remove_suffix(kChecksum);
  const auto overlay = std::make_shared<std::vector<char>>(patch.Size(12));
  PackFile next;
  const PackStatus status = RunSteps(patch, *overlay) ? next.Open(overlay->data(), overlay->size()) : PackStatus::kDamaged;
  if (status != PackStatus::kOk) return status == PackStatus::kTooNew ? PatchStatus::kTooNew : PatchStatus::kDamaged;

  std::size_t kept = items_;
  for (std::size_t slot = next.hashes_.start + next.hashes_.pilots * kPilot; slot < next.ids_.start; slot += kSlot) {
    const StringHash hash = next.Number(slot, 8);
    if (hash != 0 && Get(hash).hash() == hash && kept-- == 0) return PatchStatus::kDamaged;
  }
  next.items_ += kept;
  next.stamp_ = {patch.Size(28), patch.Size(32), patch.Size(36)};
  next.owned_ = overlay;
  next.base_ = std::make_shared<const PackFile>(*this);
  *this = next;
  return PatchStatus::kOk;
}

// Fills the overlay, and tells whether the steps were sound.
inline bool PackFile::RunSteps(const PackFile& patch, std::vector<char>& overlay) const {
  enum : char { kFromPatch, kFromItem, kFromBlobs, kFromOverlay };
  std::size_t built = 0;
  for (std::size_t at = kPatchHeader; at < patch.data_.size();) {
    const char code = patch.data_[at];
    const std::size_t head = code == kFromPatch ? 5 : code == kFromItem ? 17 : 9;
    if (head > patch.data_.size() - at) return false;
    const std::size_t length = patch.Size(at + 1), offset = code == kFromPatch ? at + head : patch.Size(at + 5);
    std::string_view source;
    switch (code) {
      case kFromPatch: source = patch.data_; break;
      case kFromItem: source = RecordOf(patch.Number(at + 9, 8)); break;
      case kFromBlobs: source = blobs_; break;
      case kFromOverlay: source = std::string_view(overlay.data(), built); break;
      default: return false;
    }
    if (offset > source.size() || length > source.size() - offset || length > overlay.size() - built) return false;
    built += source.copy(overlay.data() + built, length, offset);
    at += code == kFromPatch ? head + length : head;
  }
  return built == overlay.size();
}

inline std::string_view PackFile::RecordOf(StringHash hash) const {
  const std::size_t at = OffsetOf(hashes_, hash);
  if (at == 0 && base_) return base_->RecordOf(hash);
  return HasEntry(at) ? data_.substr(at + kEntryHead, Size(at + 8)) : std::string_view();
}

// The items of the overlay, and those of the base that it does not cover, in the order of their hashes.
inline std::vector<PackItem> PackFile::Merged() const {
  std::vector<PackItem> merged;
  std::size_t at = entries_;
  const auto add_own = [&](StringHash last) {
    for (PackItem own; (own = ItemAt(at)) && own.hash() <= last; at += kEntryHead + Size(at + 8)) {
      if (!(own.flags() & PackItem::kHidden)) merged.push_back(own);
    }
  };
  base_->ForEach([&](PackItem item) {
    add_own(item.hash());
    if (OffsetOf(hashes_, item.hash()) == 0) merged.push_back(item);
  });
  add_own(~StringHash{0});
  return merged;
}
