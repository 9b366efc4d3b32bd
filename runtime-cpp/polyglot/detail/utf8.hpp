// Validates UTF-8 without branching on single bytes, many at a time where the compiler has vector types.
#ifndef POLYGLOT_DETAIL_UTF8_HPP
#define POLYGLOT_DETAIL_UTF8_HPP

#include "avx2.hpp"

namespace polyglot::detail {

inline constexpr u32 utf8_block = 64;

#ifdef __GNUC__
using byte_lanes = signed char __attribute__((vector_size(16)));
#else
using byte_lanes = signed char;
#endif

/// Judges each byte by the three before it, which must be readable. `Lanes` is one signed byte or a vector of them.
template <class Lanes>
POLYGLOT_INLINE bool is_utf8_block(const u8* block) noexcept {
    // With the top bit flipped, signed comparisons order bytes as unsigned ones would.
    constexpr signed char flip = -0x80, x90 = 0x10, xA0 = 0x20, xC0 = 0x40, xE0 = 0x60, xED = 0x6D, xF0 = 0x70,
                          xF4 = 0x74;
    decltype((Lanes() < Lanes()) | (Lanes() < Lanes())) bad{};
    for (const u8* at = block; at != block + utf8_block; at += sizeof(Lanes)) {
        Lanes raw, lead, second_last, third_last;
        std::memcpy(&raw, at, sizeof raw);
        std::memcpy(&lead, at - 1, sizeof raw);
        std::memcpy(&second_last, at - 2, sizeof raw);
        std::memcpy(&third_last, at - 3, sizeof raw);
        lead ^= flip, second_last ^= flip, third_last ^= flip;
        const auto byte = raw ^ flip;
        bad |= ((lead >= xC0) | (second_last >= xE0) | (third_last >= xF0)) ^ (raw < -0x40);
        bad |= ((byte & -2) == xC0) | (byte > xF4);
        // Overlong forms, surrogates, and code points past U+10FFFF.
        bad |= ((lead == xE0) & (byte < xA0)) | ((lead == xF0) & (byte < x90));
        bad |= ((lead == xED) & (byte >= xA0)) | ((lead == xF4) & (byte >= x90));
    }
    u64 words[(sizeof bad + 7) / 8] = {}, any = 0;
    std::memcpy(words, &bad, sizeof bad);
    for (const u64 word : words) any |= word;
    return !any;
}

POLYGLOT_INLINE bool is_ascii_block(const u8* at) noexcept {
    u64 bits = load<u32>(at - 4);
    for (u32 i = 0; i < utf8_block; i += 8) bits |= load<u64>(at + i);
    return !(bits & 0x8080808080808080);
}

template <class Lanes>
POLYGLOT_INLINE bool are_utf8_blocks(const u8* at, const u8* end) noexcept {
    for (; at != end; at += utf8_block) {
        if (!is_ascii_block(at) && !is_utf8_block<Lanes>(at)) return false;
    }
    return true;
}

#ifdef POLYGLOT_AVX2
POLYGLOT_AVX2 inline bool are_utf8_blocks_avx2(const u8* at, const u8* end) noexcept {
    using wide_lanes = signed char __attribute__((vector_size(32)));
    return are_utf8_blocks<wide_lanes>(at, end);
}
#endif

inline bool are_utf8_blocks_widest(const u8* at, const u8* end) noexcept {
#ifdef POLYGLOT_AVX2
    if (avx2::is_supported()) return are_utf8_blocks_avx2(at, end);
#endif
    return are_utf8_blocks<byte_lanes>(at, end);
}

/// Checks the piece of a text from `start`, a multiple of the block size, up to `stop`, another or the text's size.
inline bool is_utf8(const u8* text, u32 size, u32 start, u32 stop) noexcept {
    // The first and last blocks are checked in a copy between zeros, which show up a character that is cut short.
    const auto is_edge = [&](u32 at) {
        u8 padded[4 + utf8_block] = {};
        const u32 before = at ? 4 : 0;
        std::memcpy(padded + 4 - before, text + at - before,
                    before + (size - at < utf8_block ? size - at : utf8_block));
        return are_utf8_blocks_widest(padded + 4, padded + sizeof padded);
    };
    const u32 whole_from = start ? start : utf8_block, whole_to = stop / utf8_block * utf8_block;
    return (start || is_edge(0)) && (stop < size || is_edge(whole_to)) &&
           (whole_from >= whole_to || are_utf8_blocks_widest(text + whole_from, text + whole_to));
}

}  // namespace polyglot::detail

#endif
