namespace pack_detail {

// Finds the one item of a kind. It goes through all items only if that no longer has the likely hash.
inline PackItem single(const PackFile& pack, StringHash likely, std::string_view kind) {
  PackItem found = pack.Get(likely);
  if (found.kind() == kind) return found;
  found = PackItem();
  pack.ForEach(kind, [&](PackItem item) { found = item; });
  return found;
}

}  // namespace pack_detail
