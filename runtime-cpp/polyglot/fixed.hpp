// A decimal with six places, whose arithmetic gives the same bits in every language.
#ifndef POLYGLOT_FIXED_HPP
#define POLYGLOT_FIXED_HPP

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "detail/bytes.hpp"

namespace polyglot {
namespace detail {

inline constexpr u64 all_bits = ~u64{0};

/// a * b / divisor, rounded half up; all bits if that does not fit. The divisor is 1 to 2^63.
constexpr u64 scale_rounded(u64 a, u64 b, u64 divisor) noexcept {
    constexpr u64 half = 0xFFFFFFFF;
    const u64 inner = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
    const u64 outer = (a & half) * (b >> 32) + (inner & half);
    u64 rest = (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
    const u64 low = a * b;
    if (rest >= divisor) return all_bits;
    u64 quotient = 0;
    if (rest == 0) {
        quotient = low / divisor, rest = low % divisor;
    } else {
        // Long division, in the widest steps that cannot overflow.
        const int step = divisor <= half ? 32 : 1;
        for (int shift = 64 - step; shift >= 0; shift -= step) {
            rest = rest << step | (low >> shift & all_bits >> (64 - step));
            quotient = quotient << step | rest / divisor;
            rest %= divisor;
        }
    }
    return quotient + (rest >= divisor - rest && quotient != all_bits);
}

}  // namespace detail

/// Arithmetic saturates. Products and quotients round half away from zero. x / 0 is the limit of x's sign; 0 / 0 is 0.
class fixed {
public:
    static constexpr std::int64_t scale = 1000000;

    constexpr fixed() = default;
    static constexpr fixed from_millionths(std::int64_t millionths) noexcept { return fixed(millionths); }
    static constexpr fixed from_integer(std::int64_t whole) noexcept { return scaled(whole, scale, 1); }

    /// Plain decimal text such as `-10.5`. Empty unless it is well formed and the value fits exactly.
    static constexpr std::optional<fixed> parse(std::string_view text) noexcept {
        const bool negative = text.starts_with('-');
        if (negative || text.starts_with('+')) text.remove_prefix(1);
        const std::uint64_t limit = magnitude(negative ? least : greatest);
        std::uint64_t total = 0, place = scale;
        bool fraction = false, has_digit = false;
        for (const char letter : text) {
            if (letter == '.' && !fraction) {
                fraction = true;
                continue;
            }
            const auto digit = static_cast<std::uint64_t>(letter - '0');
            if (fraction) place /= 10;
            if (digit > 9 || (digit && !place) || (!fraction && total > limit / 10)) return std::nullopt;
            total = (fraction ? total : total * 10) + digit * place;
            has_digit = true;
        }
        return has_digit && total <= limit ? std::optional(with_sign(total, negative)) : std::nullopt;
    }

    constexpr std::int64_t millionths() const noexcept { return millionths_; }
    constexpr double to_double() const noexcept { return static_cast<double>(millionths_) / scale; }

    /// Plain decimal without trailing zeros.
    std::string to_string() const {
        const std::uint64_t size = magnitude(millionths_);
        std::string text(millionths_ < 0 ? "-" : "");
        text += std::to_string(size / scale);
        if (size % scale == 0) return text;
        text += std::to_string(scale + size % scale);
        text[text.size() - 7] = '.';
        while (text.back() == '0') text.pop_back();
        return text;
    }

    constexpr auto operator<=>(const fixed&) const = default;

    constexpr fixed operator-() const noexcept { return fixed() - *this; }
    friend constexpr fixed operator+(fixed a, fixed b) noexcept {
        const std::int64_t x = a.millionths_, y = b.millionths_;
        return fixed(y > 0 ? (x > greatest - y ? greatest : x + y) : (x < least - y ? least : x + y));
    }
    friend constexpr fixed operator-(fixed a, fixed b) noexcept {
        const std::int64_t x = a.millionths_, y = b.millionths_;
        return fixed(y < 0 ? (x > greatest + y ? greatest : x - y) : (x < least + y ? least : x - y));
    }
    friend constexpr fixed operator*(fixed a, fixed b) noexcept { return scaled(a.millionths_, b.millionths_, scale); }
    friend constexpr fixed operator/(fixed a, fixed b) noexcept {
        if (b.millionths_ == 0) return fixed(a.millionths_ > 0 ? greatest : a.millionths_ < 0 ? least : 0);
        return scaled(a.millionths_, scale, b.millionths_);
    }
    constexpr fixed& operator+=(fixed other) noexcept { return *this = *this + other; }
    constexpr fixed& operator-=(fixed other) noexcept { return *this = *this - other; }
    constexpr fixed& operator*=(fixed other) noexcept { return *this = *this * other; }
    constexpr fixed& operator/=(fixed other) noexcept { return *this = *this / other; }

private:
    static constexpr std::int64_t greatest = 0x7FFFFFFFFFFFFFFF, least = -greatest - 1;

    constexpr explicit fixed(std::int64_t millionths) noexcept : millionths_(millionths) {}

    static constexpr std::uint64_t magnitude(std::int64_t value) noexcept {
        return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
    }

    static constexpr fixed with_sign(std::uint64_t size, bool negative) noexcept {
        if (size > magnitude(greatest)) return fixed(negative ? least : greatest);
        return fixed(negative ? -static_cast<std::int64_t>(size) : static_cast<std::int64_t>(size));
    }

    static constexpr fixed scaled(std::int64_t a, std::int64_t b, std::int64_t divisor) noexcept {
        return with_sign(detail::scale_rounded(magnitude(a), magnitude(b), magnitude(divisor)), (a ^ b ^ divisor) < 0);
    }

    alignas(8) std::int64_t millionths_ = 0;
};

}  // namespace polyglot

#endif
