  bool fill(PackValue v, AnyValue& out) {
    switch (v.type()) {
      case PackType::kBool: return fill(v, out.value.emplace<bool>());
      case PackType::kInt: return fill(v, out.value.emplace<std::int64_t>());
      case PackType::kUint: case PackType::kReference: return fill(v, out.value.emplace<std::uint64_t>());
      case PackType::kFloat: return fill(v, out.value.emplace<double>());
      case PackType::kString: return fill(v, out.value.emplace<std::string>());
      case PackType::kList: return fill(v, out.value.emplace<AnyValue::List>());
      default: break;
    }
    std::map<std::string, AnyValue> entries;
    const bool ok = fill(v, entries);
    out.value.emplace<AnyValue::Map>(std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()));
    return ok;
  }
