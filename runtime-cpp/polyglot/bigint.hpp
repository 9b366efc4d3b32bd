// Integers of any size. They are stored and printed here; arithmetic is for a library of your choice.
#ifndef POLYGLOT_BIGINT_HPP
#define POLYGLOT_BIGINT_HPP

#include <span>
#include <string>

#include "detail/list.hpp"
#include "detail/relative.hpp"

namespace polyglot {
namespace detail {

inline int sign_of(std::span<const u8> bytes) noexcept {
    if (!bytes.empty() && bytes.back() >= 0x80) return -1;
    for (const u8 byte : bytes) {
        if (byte) return 1;
    }
    return 0;
}

inline std::string decimal_of(std::span<const u8> bytes) {
    constexpr u32 base = 1000000000;
    const bool negative = sign_of(bytes) < 0;
    list<u32> groups(1, 0);  // Nine digits each, the lowest first.
    const auto multiply_add = [&](u64 factor, u64 carry) {
        for (u32& group : groups) {
            carry += group * factor;
            group = static_cast<u32>(carry % base);
            carry /= base;
        }
        if (carry) groups.add(static_cast<u32>(carry));
    };
    for (std::size_t i = bytes.size(); i-- > 0;) multiply_add(256, negative ? 255u - bytes[i] : bytes[i]);
    if (negative) multiply_add(1, 1);
    std::string text(negative ? "-" : "");
    text += std::to_string(groups.pop());
    while (groups.size()) text.append(std::to_string(base + groups.pop()), 1, 9);
    return text;
}

}  // namespace detail

class bigint {
public:
    /// Two's complement, low byte first. Zero has none.
    std::span<const std::uint8_t> bytes() const noexcept { return {bytes_.data(), bytes_.size()}; }
    /// -1, 0 or 1.
    int sign() const noexcept { return detail::sign_of(bytes()); }
    std::string to_string() const { return detail::decimal_of(bytes()); }

private:
    detail::relative_span<std::uint8_t> bytes_;
};

namespace owned {

class bigint {
public:
    bigint() = default;
    /// From two's complement, low byte first.
    explicit bigint(std::span<const std::uint8_t> twos_complement) {
        for (const std::uint8_t byte : twos_complement) bytes_ += static_cast<char>(byte);
    }
    bigint(std::initializer_list<std::uint8_t> twos_complement)
        : bigint(std::span(twos_complement.begin(), twos_complement.size())) {}

    std::span<const std::uint8_t> bytes() const noexcept { return {detail::bytes_at(bytes_.data()), bytes_.size()}; }
    int sign() const noexcept { return detail::sign_of(bytes()); }
    std::string to_string() const { return detail::decimal_of(bytes()); }

    bool operator==(const bigint& other) const {
        return bytes_.size() == other.bytes_.size() ? bytes_ == other.bytes_ : to_string() == other.to_string();
    }

private:
    std::string bytes_;  // A string holds a short number without allocating.
};

}  // namespace owned
}  // namespace polyglot

#endif
