// Answers the requests in a file, one line each: see script in readers_test.go.
#include <algorithm>
#include <chrono>
#include <iostream>

#include "items.hpp"

using namespace game;

template <class In>
static std::string in_each(In in) {
  std::string all;
  for (const char* lang : {"ko", "zh", "zh_CN", "zh-TW", "ZH-hant-cn", "zh-Hans", "zh-twx"}) all += in(lang);
  return all;
}

static std::string hex(std::string_view text) {
  std::string out;
  for (char c : text) out += {"0123456789abcdef"[c >> 4 & 15], "0123456789abcdef"[c & 15]};
  return out;
}

static std::string unhex(std::string_view text) {
  const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
  std::string out;
  for (std::size_t i = 0; i < text.size(); i += 2) out += static_cast<char>(digit(text[i]) * 16 + digit(text[i + 1]));
  return out;
}

struct printer {
  using text = std::string;

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  static text show(T n) { return std::to_string(n); }
  template <class T, std::enable_if_t<std::is_enum_v<T>, int> = 0>
  static text show(T n) { return std::to_string(static_cast<std::underlying_type_t<T>>(n)); }
  static text show(const text& s) { return "'" + hex(s); }
  static text show(std::monostate) { return "-"; }
  static text show(double f) {
    std::int64_t bits;
    std::memcpy(&bits, &f, sizeof f);
    return "f" + std::to_string(bits);
  }
  template <class T>
  static text show(const std::optional<T>& v) { return v ? show(*v) : "-"; }
  template <class T>
  static text show(const std::shared_ptr<T>& v) { return v ? show(*v) : "-"; }
  template <class T>
  static text show(const std::vector<T>& list) {
    text out;
    for (const T& v : list) out += show(v) + ",";
    return "[" + out + "]";
  }
  template <class K, class T>
  static text show(const std::vector<std::pair<K, T>>& list) { return show(std::map<K, T>(list.begin(), list.end())); }
  template <class K, class T>
  static text show(const std::map<K, T>& map) {
    std::vector<text> entries;
    for (const auto& [key, v] : map) entries.push_back(show(key) + "=" + show(v) + ",");
    std::sort(entries.begin(), entries.end());
    text out;
    for (const text& entry : entries) out += entry;
    return "{" + out + "}";
  }
  template <class... T>
  static text show(const std::variant<T...>& either) { return std::visit([](const auto& v) { return show(v); }, either); }
  static text show(const AnyValue& any) { return show(any.value); }
  static text show(std::chrono::nanoseconds length) { return show(length.count() / 100); }
  template <class Unit>
  static text show(std::chrono::time_point<std::chrono::system_clock, Unit> time) { return show(std::chrono::microseconds(time.time_since_epoch()).count()); }

  template <class T>
  static text typed(PackItem item) {
    T out;
    text error;
    if (item.Read(out, &error)) return " " + show(out.name) + " " + show(out.hash) + " " + show(out);
    return error.find("another kind") == text::npos ? " " + error : "";
  }

#include "show.inc"
};

static std::string describe(PackItem item) {
  if (!item) return "absent";
  return printer::show(item.id()) + " " + hex(item.kind()) + " " + hex(item.Label("pt-br-x")) + " " + hex(in_each([&](const char* lang) { return item.Label(lang); })) + " " +
         printer::show(item.HasTag("melee")) + " " + printer::show(item.tags().size()) + " " +
         printer::show(item.fields()["price"].AsInt()) + printer::all(item);
}

static void summarize(const PackFile& pack) {
  std::size_t listed = 0;
  pack.ForEach([&](PackItem) { listed++; });
  std::cout << pack.size() << ' ' << listed << ' ' << pack.data_version() << ' ' << pack.MatchesConstants();
}

template <class Status>
static void report(const PackFile& pack, Status status) {
  if (status == Status::kOk) return summarize(pack);
  std::cout << "error: " << PackMessage(status);
}

int main(int, char** argv) {
  std::ifstream requests(argv[1]);
  std::vector<char> bytes;
  PackFile pack;
  for (std::string line; std::getline(requests, line); std::cout << '\n') {
    const std::string argument = unhex(std::string_view(line).substr(1));
    if (line[0] == 'P' || line[0] == 'F') {
      pack = PackFile();
      bytes = std::vector<char>(argument.begin(), argument.end());
      report(pack, line[0] == 'F' ? pack.Load(argument) : pack.Open(bytes.data(), bytes.size()));
    } else if (line[0] == 'U') {
      const std::vector<char> patch(argument.begin(), argument.end());  // of the exact size, and freed at once
      report(pack, pack.Patch(patch.data(), patch.size()));
    } else if (line[0] == 'V') {
      report(pack, pack.LoadPatch(argument));
    } else if (line[0] == 'A') {
      pack.ForEach([](PackItem item) { std::cout << item.hash() << ' '; });
    } else if (line[0] == 'K') {
      pack.ForEach(argument, [](PackItem item) { std::cout << item.hash() << ' '; });
    } else if (line[0] == 'H') {
      std::cout << pack.Hash(argument) << ' ' << HashName(argument);
    } else {
      std::cout << describe(line[0] == 'I' ? pack.ById(std::stoll(argument)) : pack.Lookup(argument));
    }
  }
}
