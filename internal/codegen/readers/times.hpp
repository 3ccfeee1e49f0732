  // Each of these three takes what it reads off the start of text.
  static bool skip(std::string_view& text, char c) {
    if (text.empty() || text[0] != c) return false;
    text.remove_prefix(1);
    return true;
  }

  static bool digits(std::string_view& text, std::size_t least, std::size_t most, std::int64_t& out) {
    std::size_t n = 0;
    for (out = 0; n < most && n < text.size() && text[n] >= '0' && text[n] <= '9'; n++) out = out * 10 + (text[n] - '0');
    text.remove_prefix(n);
    return n >= least;
  }

  static bool fraction(std::string_view& text, std::int64_t& nanos) {
    nanos = 0;
    if (!skip(text, '.')) return true;
    const std::size_t before = text.size();
    if (!digits(text, 1, 9, nanos)) return false;
    for (std::size_t n = before - text.size(); n < 9; n++) nanos *= 10;
    return true;
  }

  // Reads a day such as 2026-12-26, as the days since the start of 1970.
  static bool calendar(std::string_view& text, std::int64_t& out) {
    std::int64_t year = 0, month = 0, day = 0;
    if (!digits(text, 4, 4, year) || !skip(text, '-') || !digits(text, 2, 2, month) || !skip(text, '-') || !digits(text, 2, 2, day)) return false;
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int lengths[] = {31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year < 1 || month < 1 || month > 12 || day < 1 || day > lengths[month - 1]) return false;
    const std::int64_t past = year - 1, before_1970 = 719162;
    out = past * 365 + past / 4 - past / 100 + past / 400 + day - 1 - before_1970;
    for (int i = 0; i < month - 1; i++) out += lengths[i];
    return true;
  }

  // A day, or a moment such as 2026-12-26T18:30:00.5Z. What is finer than a microsecond is cut.
  template <class Unit>
  bool fill(PackValue v, std::chrono::time_point<std::chrono::system_clock, Unit>& out) {
    std::string_view text = v.AsString().value_or("");
    std::int64_t day = 0, hour = 0, minute = 0, second = 0, nanos = 0;
    if (!calendar(text, day)) return false;
    if (skip(text, 'T') && !(digits(text, 2, 2, hour) && skip(text, ':') && digits(text, 2, 2, minute) && skip(text, ':') &&
                             digits(text, 2, 2, second) && fraction(text, nanos) && skip(text, 'Z'))) {
      return false;
    }
    const std::chrono::microseconds since((((day * 24 + hour) * 60 + minute) * 60 + second) * 1000000 + nanos / 1000);
    out = std::chrono::time_point<std::chrono::system_clock, Unit>(std::chrono::duration_cast<Unit>(since));
    return text.empty() && hour < 24 && minute < 60 && second < 60 && out.time_since_epoch() == since;
  }

  // A length such as -1h30m0.5s.
  bool fill(PackValue v, std::chrono::nanoseconds& out) {
    constexpr std::int64_t kSecond = 1000000000, kMost = 0x7fffffffffffffff;
    std::string_view text = v.AsString().value_or("");
    const bool negative = skip(text, '-');
    std::int64_t total = 0, count = 0, nanos = 0;
    do {
      if (!digits(text, 1, 18, count) || !fraction(text, nanos)) return false;
      const std::int64_t seconds = skip(text, 's') ? 1 : nanos > 0 ? 0 : skip(text, 'm') ? 60 : skip(text, 'h') ? 3600 : 0;
      if (seconds == 0 || nanos > kMost - total || count > (kMost - total - nanos) / (seconds * kSecond)) return false;
      total += count * seconds * kSecond + nanos;
    } while (!text.empty());
    out = std::chrono::nanoseconds(negative ? -total : total);
    return true;
  }
