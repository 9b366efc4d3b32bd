// Values that a document holds as text: base64, and exact numbers.
#ifndef POLYGLOT_SAVING_SPELLINGS_HPP
#define POLYGLOT_SAVING_SPELLINGS_HPP

#include "../owned.hpp"

namespace polyglot::detail {

inline constexpr std::size_t longest_bigint = 4000;
inline constexpr std::string_view base64_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        u32 group = 0;
        for (std::size_t i = at; i < at + 3; ++i)
            group = group << 8 | (i < bytes.size() ? static_cast<u8>(bytes[i]) : 0u);
        for (std::size_t i = 0; i < 4; ++i)
            text += at + i <= bytes.size() ? base64_letters[group >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

inline bool from_base64(std::string_view text, std::vector<u8>& bytes) {
    if (text.size() % 4) return false;
    text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0);
    u32 bits = 0, count = 0;
    for (const char letter : text) {
        const std::size_t value = base64_letters.find(letter);
        if (value > 63) return false;
        bits = bits << 6 | static_cast<u32>(value), count += 6;
        if (count >= 8) bytes.push_back(static_cast<u8>(bits >> (count -= 8)));
    }
    return true;
}

inline bool are_digits(std::string_view text, std::size_t most) noexcept {
    return !text.empty() && text.size() <= most && text.find_first_not_of("0123456789") == text.npos;
}

inline std::optional<fixed> parse_saved_fixed(std::string_view text) noexcept {
    const std::string_view plain = text.substr(text.starts_with('-'));
    const std::size_t point = plain.find('.');
    const bool fits = are_digits(plain.substr(0, point), plain.size()) &&
                      (point == plain.npos || are_digits(plain.substr(point + 1), 6));
    return fits ? fixed::parse(text) : std::nullopt;
}

inline std::optional<owned::bigint> parse_bigint(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative);
    if (!are_digits(text, longest_bigint)) return std::nullopt;
    std::vector<u8> bytes;
    const auto multiply_add = [&](u32 factor, u32 carry) {
        for (u8& byte : bytes) carry += byte * factor, byte = static_cast<u8>(carry), carry >>= 8;
        if (carry) bytes.push_back(static_cast<u8>(carry));
    };
    for (const char digit : text) multiply_add(10, static_cast<u32>(digit - '0'));
    if (bytes.empty()) return owned::bigint();
    if (negative) {
        for (u8& byte : bytes) byte = static_cast<u8>(~byte);
        multiply_add(1, 1);
    }
    if ((bytes.back() >= 0x80) != negative) bytes.push_back(negative ? u8{0xFF} : u8{0});
    return owned::bigint(bytes);
}

}  // namespace polyglot::detail

#endif
