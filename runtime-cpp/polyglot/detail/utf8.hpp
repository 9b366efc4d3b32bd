// Validates UTF-8 in blocks that compilers turn into vector instructions.
#ifndef POLYGLOT_DETAIL_UTF8_HPP
#define POLYGLOT_DETAIL_UTF8_HPP

#include "bytes.hpp"

namespace polyglot::detail {

enum class encoding { invalid, ascii, utf8 };

inline constexpr u32 utf8_block = 64;

/// Judges each byte by the three before it, which must be readable.
inline bool is_utf8_block(const u8* at) noexcept {
    u8 bad = 0;
    for (int i = 0; i < int{utf8_block}; ++i) {
        const u8 byte = at[i], lead = at[i - 1];
        const bool must_continue = (lead >= 0xC0) | (at[i - 2] >= 0xE0) | (at[i - 3] >= 0xF0);
        bad |= static_cast<u8>(must_continue ^ ((byte & 0xC0) == 0x80));
        bad |= static_cast<u8>(((byte & 0xFE) == 0xC0) | (byte > 0xF4));
        // Overlong forms, surrogates, and code points past U+10FFFF.
        bad |= static_cast<u8>(((lead == 0xE0) & (byte < 0xA0)) | ((lead == 0xF0) & (byte < 0x90)));
        bad |= static_cast<u8>(((lead == 0xED) & (byte > 0x9F)) | ((lead == 0xF4) & (byte > 0x8F)));
    }
    return !bad;
}

inline bool is_ascii_block(const u8* at) noexcept {
    u64 bits = load<u32>(at - 4);
    for (u32 i = 0; i < utf8_block; i += 8) bits |= load<u64>(at + i);
    return !(bits & 0x8080808080808080);
}

inline encoding encoding_of(const u8* text, u32 size) noexcept {
    encoding found = encoding::ascii;
    // The last block always has zeros after the text, which show up a character that is cut short.
    for (u32 start = 0; start <= size; start += utf8_block) {
        const u8* at = text + start;
        u8 padded[4 + utf8_block];
        if (const u32 left = size - start; start == 0 || left < utf8_block) {
            const u32 before = start ? 4 : 0;
            std::memset(padded, 0, sizeof padded);
            std::memcpy(padded + 4 - before, at - before, before + (left < utf8_block ? left : utf8_block));
            at = padded + 4;
        }
        if (is_ascii_block(at)) continue;
        if (!is_utf8_block(at)) return encoding::invalid;
        found = encoding::utf8;
    }
    return found;
}

}  // namespace polyglot::detail

#endif
