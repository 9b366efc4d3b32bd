// Carries a number from one type to another, exactly or not at all.
#ifndef POLYGLOT_DETAIL_EXACT_NUMBERS_HPP
#define POLYGLOT_DETAIL_EXACT_NUMBERS_HPP

#include "assembly.hpp"

namespace polyglot::detail::updates {

struct whole_number {
    u64 magnitude = 0;
    bool negative = false;

    u64 bits() const noexcept { return negative ? 0 - magnitude : magnitude; }
};

inline constexpr u64 millionths = 1000000;

inline double float_at(const u8* at, u32 size) noexcept {
    return size == 4 ? static_cast<double>(std::bit_cast<float>(load<u32>(at))) : std::bit_cast<double>(load<u64>(at));
}

inline bool read_bigint(const u8* bytes, u32 count, whole_number& value) noexcept {
    value.negative = count && bytes[count - 1] >= 0x80;
    const u8 extension = value.negative ? 0xFF : 0;
    u64 bits = 0;
    for (u32 i = 0; i < 8; ++i) bits |= u64{i < count ? bytes[i] : extension} << 8 * i;
    for (u32 i = 8; i < count; ++i) {
        if (bytes[i] != extension) return false;
    }
    value.magnitude = value.negative ? 0 - bits : bits;
    return !value.negative || bits != 0;
}

/// Writes the shortest form, of at most 9 bytes, and returns its length.
inline u32 write_bigint(whole_number value, u8* bytes) noexcept {
    store(bytes, value.bits());
    bytes[8] = 0;
    return value.magnitude ? static_cast<u32>(std::bit_width(value.magnitude - value.negative)) / 8 + 1 : 0;
}

/// False unless the value is whole, and its magnitude below 2^64.
POLYGLOT_INLINE bool read_whole(const u8* data, u32 at, code kind, u32 size, whole_number& value) noexcept {
    if (kind == code::bigint) return read_bigint(data + span_start(data, at), span_count(data, at), value);
    if (is_float(kind)) {
        const double number = float_at(data + at, size), magnitude = number < 0 ? -number : number;
        if (!(magnitude < 0x1p64)) return false;
        value = {static_cast<u64>(magnitude), number < 0};
        return !(static_cast<double>(value.magnitude) < magnitude);
    }
    const u64 sign = is_signed(kind) || kind == code::fixed ? u64{1} << (8 * size - 1) : 0;
    const u64 bits = load_unsigned(data + at, size);
    value = bits & sign ? whole_number{2 * sign - bits, true} : whole_number{bits, false};
    if (kind != code::fixed) return true;
    const bool is_whole = value.magnitude % millionths == 0;
    value.magnitude /= millionths;
    return is_whole;
}

/// False if the number has no exact f32.
inline bool write_float(double number, u32 size, u8* at) noexcept {
    if (size == 8) return store(at, std::bit_cast<u64>(number)), true;
    const u64 magnitude = std::bit_cast<u64>(number) << 1 >> 1, largest = 0x47EFFFFFE0000000;
    const bool is_finite = magnitude < 0x7FF0000000000000;
    if (is_finite && magnitude > largest) return false;
    store(at, std::bit_cast<u32>(static_cast<float>(number)));
    return !is_finite || std::bit_cast<u64>(float_at(at, 4)) == std::bit_cast<u64>(number);
}

/// False if the value does not fit.
POLYGLOT_INLINE bool write_whole(whole_number value, code kind, u32 size, u8* at) noexcept {
    if (is_float(kind)) {
        if (std::countl_zero(value.magnitude) + std::countr_zero(value.magnitude) < 64 - 53) return false;
        const auto magnitude = static_cast<double>(value.magnitude);
        return write_float(value.negative ? -magnitude : magnitude, size, at);
    }
    if (kind == code::fixed) {
        if (value.magnitude > ~u64{0} / millionths) return false;
        value.magnitude *= millionths;
    }
    const u64 all = ~u64{0} >> (64 - 8 * size);
    const u64 most = is_signed(kind) || kind == code::fixed ? all / 2 + value.negative : value.negative ? 0 : all;
    store_unsigned(at, size, value.bits());
    return value.magnitude <= most;
}

}  // namespace polyglot::detail::updates

#endif
